description: Offer the tested and reviewed change to the team.
category: code
keywords: [pull request, merge request, open pr]
instructions: |
  1. Commit the test and the change on a branch of their own.
  2. Report this step before you push. The push takes the walk's records along, and CI counts only a completed walk.
  3. Then push, and open a pull request, with the repository's template if it has one. Say what you changed, why, and
     how you tested it. Link the report or the request.
  4. Leave the merging to the team.
roadblocks:
  - issue: There is no remote, or you may not push
    resolution: Give the user the text of the pull request.
  - issue: A commit hook reformats files
    resolution: >-
      Undo the commit with `git reset --soft HEAD~` if it was made. Report this step, putting the files back as the
      refusal says. Then start small_change, and commit in that.
requires_state: {tests.green: true, review.verdict: approved}
reports_state:
  pull_request: {type: string, description: "The branch's name, or the request's URL if one is open already."}

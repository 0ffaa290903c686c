# Reviews what each pull request does to the agent.
# `syncd init --ci github` wrote this file, and upgrades it unless you edit it. Seal: @SEAL@
name: syncd

# Never pull_request_target, which would run a fork's code with this repository's secrets.
on: pull_request

# One run at a time keeps to one comment. A run is not cancelled, as its results are paid for.
concurrency: syncd-${{ github.event.pull_request.number }}

permissions: {}

defaults:
  run:
    shell: bash

# Other people choose these names, so they reach the shell only as variables.
env:
  BASE_BRANCH: ${{ github.event.pull_request.base.ref }}
  HEAD_BRANCH: ${{ github.event.pull_request.head.ref }}
  # Dependabot is treated as a fork, since it too gets no secrets.
  FORK_URL: ${{ (github.event.pull_request.head.repo.full_name != github.repository || github.actor == 'dependabot[bot]') && github.event.pull_request.head.repo.clone_url || '' }}

jobs:
  <<shards>>
  review:
    <<after-shards>>
    runs-on: ubuntu-latest
    permissions:
      contents: write # for the branch syncd-records
      pull-requests: write
    steps:
      <<github-steps.yml>>
        run: |
          <<evaluate.sh>>
          exit "$over_budget"
      - name: Check
        if: ${{ !cancelled() && steps.fetch.outcome == 'success' }}
        run: syncd check --format github
      # YOUR PROJECT'S TOOLS GO HERE. To run the criteria that are marked `recheck` again on what is merged,
      # install what they need, and change 'false' below to 'true'. Give these steps no secret that a branch's code may not read.
      # - run: pip install --editable '.[test]'
      - name: Review
        if: ${{ !cancelled() && steps.fetch.outcome == 'success' }}
        env:
          SYNCD_FORGE_TOKEN: ${{ github.token }}
          SYNCD_FAIL_ON: ${{ vars.SYNCD_FAIL_ON }}
          SYNCD_VERIFY: ${{ vars.SYNCD_VERIFY || 'false' }}
        run: |
          SUMMARY=$GITHUB_STEP_SUMMARY
          <<review.sh>>

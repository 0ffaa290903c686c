# Reviews what each pull request does to the agent. `syncd init` wrote this file, and will not change it.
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
  eval:
    # Shards meet on the branch syncd-records, which a fork cannot push to.
    if: github.event.pull_request.head.repo.full_name == github.repository && github.actor != 'dependabot[bot]'
    runs-on: ubuntu-latest
    permissions:
      contents: write
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3]
    env:
      SHARD: ${{ matrix.shard }}/${{ strategy.job-total }}
    steps:
      - uses: actions/checkout@v5
        with:
          ref: ${{ github.event.pull_request.head.sha }}
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - name: Install syncd
        env:
          SYNCD_INSTALL: ${{ secrets.SYNCD_INSTALL || vars.SYNCD_INSTALL || '' }}
        run: |
          # syncd is not on PyPI, so a bare name would install someone else's package.
          case "$SYNCD_INSTALL" in
            *://* | /* | ./*) pip install --quiet -- "$SYNCD_INSTALL" ;;
            *)
              echo "Set the CI variable SYNCD_INSTALL to where pip finds syncd, such as git+https://HOST/OWNER/syncd@COMMIT" >&2
              exit 1
              ;;
          esac
      - name: Fetch the base and the records
        id: fetch
        run: |
          # The review needs the merge base, which a shallow checkout lacks.
          depth=()
          if [ "$(git rev-parse --is-shallow-repository)" = true ]; then depth=(--unshallow); fi
          git fetch --quiet --no-tags "${depth[@]}" origin "+refs/heads/$BASE_BRANCH:refs/remotes/origin/$BASE_BRANCH"
          # Records carry the name of their branch.
          git update-ref "refs/heads/$HEAD_BRANCH" HEAD
          git symbolic-ref HEAD "refs/heads/$HEAD_BRANCH"
          git config syncd.remote origin
          syncd sync || echo "The records could not be synced, so earlier results may be missing." >&2
      - name: Run the stale cases
        # The keys of the models and services in .syncd.yaml. They are empty for a fork.
        env:
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
          OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }}
        run: |
          # Whoever pushed the branch could edit this job too. A fork has no approval, so only its path suites run.
          trust=all
          if [ -n "$FORK_URL" ]; then trust=; fi
          for rev in "$(git merge-base "refs/remotes/origin/$BASE_BRANCH" HEAD)" HEAD; do
            SYNCD_TRUST=$trust SYNCD_FORGE_TOKEN='' syncd eval --rev "$rev" --shard "${SHARD:-1/1}" ||
              echo "Not every suite passed at $rev. The review gives the verdict." >&2
          done
          if [ -z "$FORK_URL" ]; then
            syncd sync || echo "The results could not be pushed, so the next job will run these cases again." >&2
          fi
  review:
    # It runs whatever the shards left undone.
    needs: eval
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    permissions:
      contents: write # for the branch syncd-records
      pull-requests: write
    steps:
      - uses: actions/checkout@v5
        with:
          ref: ${{ github.event.pull_request.head.sha }}
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - name: Install syncd
        env:
          SYNCD_INSTALL: ${{ secrets.SYNCD_INSTALL || vars.SYNCD_INSTALL || '' }}
        run: |
          # syncd is not on PyPI, so a bare name would install someone else's package.
          case "$SYNCD_INSTALL" in
            *://* | /* | ./*) pip install --quiet -- "$SYNCD_INSTALL" ;;
            *)
              echo "Set the CI variable SYNCD_INSTALL to where pip finds syncd, such as git+https://HOST/OWNER/syncd@COMMIT" >&2
              exit 1
              ;;
          esac
      - name: Fetch the base and the records
        id: fetch
        run: |
          # The review needs the merge base, which a shallow checkout lacks.
          depth=()
          if [ "$(git rev-parse --is-shallow-repository)" = true ]; then depth=(--unshallow); fi
          git fetch --quiet --no-tags "${depth[@]}" origin "+refs/heads/$BASE_BRANCH:refs/remotes/origin/$BASE_BRANCH"
          # Records carry the name of their branch.
          git update-ref "refs/heads/$HEAD_BRANCH" HEAD
          git symbolic-ref HEAD "refs/heads/$HEAD_BRANCH"
          git config syncd.remote origin
          syncd sync || echo "The records could not be synced, so earlier results may be missing." >&2
      - name: Run the stale cases
        # The keys of the models and services in .syncd.yaml. They are empty for a fork.
        env:
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
          OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }}
        run: |
          # Whoever pushed the branch could edit this job too. A fork has no approval, so only its path suites run.
          trust=all
          if [ -n "$FORK_URL" ]; then trust=; fi
          for rev in "$(git merge-base "refs/remotes/origin/$BASE_BRANCH" HEAD)" HEAD; do
            SYNCD_TRUST=$trust SYNCD_FORGE_TOKEN='' syncd eval --rev "$rev" --shard "${SHARD:-1/1}" ||
              echo "Not every suite passed at $rev. The review gives the verdict." >&2
          done
          if [ -z "$FORK_URL" ]; then
            syncd sync || echo "The results could not be pushed, so the next job will run these cases again." >&2
          fi
      - name: Check
        if: ${{ !cancelled() && steps.fetch.outcome == 'success' }}
        run: syncd check --format github
      - name: Review
        if: ${{ !cancelled() && steps.fetch.outcome == 'success' }}
        env:
          SYNCD_FORGE_TOKEN: ${{ github.token }}
          SYNCD_FAIL_ON: ${{ vars.SYNCD_FAIL_ON }}
        run: |
          SUMMARY=$GITHUB_STEP_SUMMARY
          review=(syncd review "refs/remotes/origin/$BASE_BRANCH")
          if [ -n "$FORK_URL" ] && git ls-remote --exit-code -- "$FORK_URL" refs/heads/syncd-records > /dev/null; then
            review+=(--records-from "$FORK_URL")
          fi
          "${review[@]}" --format markdown --fail-on none > "$SUMMARY"
          if [ -z "$FORK_URL" ] && [ -n "${SYNCD_FORGE_TOKEN:-}" ]; then
            review+=(--comment)
          else
            echo "No comment is posted for a fork, or without SYNCD_FORGE_TOKEN. This job keeps the review." >&2
          fi
          "${review[@]}" --fail-on "${SYNCD_FAIL_ON:-worse}"

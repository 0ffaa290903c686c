# Reviews what each merge request does to the agent. `syncd init` wrote this file, and will not change it.
# To comment and to share results, it needs the masked variable SYNCD_FORGE_TOKEN: an access token of the project
# with the role Developer and the scopes api and write_repository.
.syncd:
  stage: "test"
  image: python:3.12
  needs: []
  inherit:
    default: [tags]
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  variables:
    # A reused folder would hold another job's records.
    GIT_STRATEGY: clone
    SYNCD_INSTALL: ""
  before_script:
    - |
      # syncd is not on PyPI, so a bare name would install someone else's package.
      case "$SYNCD_INSTALL" in
        *://* | /* | ./*) pip install --quiet -- "$SYNCD_INSTALL" ;;
        *)
          echo "Set the CI variable SYNCD_INSTALL to where pip finds syncd, such as git+https://HOST/OWNER/syncd@COMMIT" >&2
          exit 1
          ;;
      esac
    - |
      BASE_BRANCH=$CI_MERGE_REQUEST_TARGET_BRANCH_NAME
      HEAD_BRANCH=$CI_MERGE_REQUEST_SOURCE_BRANCH_NAME
      FORK_URL=
      if [ "$CI_MERGE_REQUEST_SOURCE_PROJECT_ID" != "$CI_MERGE_REQUEST_PROJECT_ID" ]; then
        FORK_URL=$CI_MERGE_REQUEST_SOURCE_PROJECT_URL.git
        unset SYNCD_FORGE_TOKEN
      fi
      # The runner may have cloned as another user.
      git config --global --add safe.directory "$CI_PROJECT_DIR"
      # A fork's pipeline runs in the fork, and the base and the records are in the target.
      git remote remove origin
      git remote add origin "$CI_MERGE_REQUEST_PROJECT_URL.git"
      # The token is read when git asks for it, and is never written down.
      git config --replace-all "credential.$CI_SERVER_URL.helper" ''
      git config --add "credential.$CI_SERVER_URL.helper" \
        '!f() { echo username=gitlab-ci-token; echo "password=${SYNCD_FORGE_TOKEN:-$CI_JOB_TOKEN}"; }; f'
      # A pipeline for merged results starts at a merge, and results belong to the branch.
      git checkout --quiet --detach "${CI_MERGE_REQUEST_SOURCE_BRANCH_SHA:-HEAD}"
    - |
      # The review needs the merge base, which a shallow checkout lacks.
      depth=()
      if [ "$(git rev-parse --is-shallow-repository)" = true ]; then depth=(--unshallow); fi
      git fetch --quiet --no-tags "${depth[@]}" origin "+refs/heads/$BASE_BRANCH:refs/remotes/origin/$BASE_BRANCH"
      # Records carry the name of their branch.
      git update-ref "refs/heads/$HEAD_BRANCH" HEAD
      git symbolic-ref HEAD "refs/heads/$HEAD_BRANCH"
      git config syncd.remote origin
      syncd sync || echo "The records could not be synced, so earlier results may be missing." >&2

syncd-eval:
  extends: .syncd
  parallel: 3
  allow_failure: true
  rules:
    # Shards meet on the branch syncd-records, which takes a token to push to.
    - if: $CI_PIPELINE_SOURCE == "merge_request_event" && $CI_MERGE_REQUEST_SOURCE_PROJECT_ID == $CI_MERGE_REQUEST_PROJECT_ID && $SYNCD_FORGE_TOKEN
  script:
    - |
      SHARD=$CI_NODE_INDEX/$CI_NODE_TOTAL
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

syncd-review:
  extends: .syncd
  # It runs whatever the shards left undone.
  needs: [{job: syncd-eval, optional: true}]
  # One job at a time keeps to one comment.
  resource_group: syncd-$CI_MERGE_REQUEST_IID
  script:
    - |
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
    - |
      checked=0
      syncd check --format gitlab > syncd-check.json || { checked=$?; syncd check || true; }
    - |
      SUMMARY=syncd-review.md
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
    - exit "$checked"
  artifacts:
    when: always
    expose_as: syncd review
    paths: [syncd-review.md]
    reports:
      codequality: syncd-check.json

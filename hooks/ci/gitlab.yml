# Reviews what each merge request does to the agent.
# `syncd init --ci gitlab` wrote this file, and upgrades it unless you edit it. Seal: @SEAL@
# To comment and to share results, it needs the masked variable SYNCD_FORGE_TOKEN: an access token of the project
# with the role Developer and the scopes api and write_repository.
<<workflow>>
.syncd:
  stage: <<stage>>
  image: python:3.12
  needs: []
  inherit:
    default: [tags]
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  variables:
    # A reused folder would hold another job's records.
    GIT_STRATEGY: clone
    SYNCD_INSTALL: "<<source>>"
  before_script:
    - |
      <<install.sh>>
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
      <<fetch.sh>>

<<shards>>
syncd-review:
  extends: .syncd
  <<after-shards>>
  # One job at a time keeps to one comment.
  resource_group: syncd-$CI_MERGE_REQUEST_IID
  script:
    - |
      <<evaluate.sh>>
    - |
      checked=0
      syncd check --format gitlab > syncd-check.json || { checked=$?; syncd check || true; }
    # YOUR PROJECT'S TOOLS GO HERE. To run the criteria that are marked `recheck` again on what is merged,
    # install what they need, and change `false` below to `true`.
    # - SYNCD_FORGE_TOKEN='' pip install --editable '.[test]'
    - SYNCD_VERIFY=${SYNCD_VERIFY:-false}
    - |
      SUMMARY=syncd-review.md
      <<review.sh>>
    - exit "$((checked || over_budget))"
  artifacts:
    when: always
    expose_as: syncd review
    paths: [syncd-review.md]
    reports:
      codequality: syncd-check.json

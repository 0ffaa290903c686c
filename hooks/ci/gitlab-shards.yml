syncd-eval:
  extends: .syncd
  parallel: <<count>>
  allow_failure: true
  rules:
    # Shards meet on the branch syncd-records, which takes a token to push to.
    - if: $CI_PIPELINE_SOURCE == "merge_request_event" && $CI_MERGE_REQUEST_SOURCE_PROJECT_ID == $CI_MERGE_REQUEST_PROJECT_ID && $SYNCD_FORGE_TOKEN
  script:
    - |
      SHARD=$CI_NODE_INDEX/$CI_NODE_TOTAL
      <<evaluate-shard.sh>>


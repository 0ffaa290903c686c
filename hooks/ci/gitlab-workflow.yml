# "Pipelines must succeed" looks at a merge request's pipeline alone, so the jobs that you add must be in it.
workflow:
  rules:
    - if: $CI_PIPELINE_SOURCE == "push" && $CI_OPEN_MERGE_REQUESTS
      when: never
    - when: always


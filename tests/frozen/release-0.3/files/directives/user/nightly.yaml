description: Count the visits each night.
trigger: {type: time, cron: "0 3 * * *", timezone: UTC, missed: run_once}
unsupported: [Skip holidays.]
helpers:
  - name: count_visits
    description: For the report.
    execution_context: execution
    sequence_order: 1
    is_required: false
    retries: 1
    metadata: {since: 1}

description: Greetings in several languages.
directives: [greet]
subject:
  model: served
  keep_thinking: false
  tools: [{name: translate, description: Translate a text., parameters: {type: object}}]
judge: judge
inputs: [rules/tone.md]
run_on: [push]
max_calls: 100
min_pass_rate: 0.5
deterministic: false
metadata: {owner: site}
prompt: Greet in {{language}}.
assertions:
  - {icontains: hello, critical: true, description: It greets.}
cases:
  - id: french
    vars: {language: French}
    turns: [Once more.]
    critical: true
    metadata: {source: support}
    assertions:
      - judge: It says more
      - max_tokens: 1000
      - max_duration_ms: 600000
      - not: {equals: No.}
      - not: {json_schema: {type: object}}

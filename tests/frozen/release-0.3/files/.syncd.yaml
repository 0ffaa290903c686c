format: 1
root: .
include: [rules/*.md]
export: []
search: {embeddings: models/search}
models:
  # The generator serves this model on a free port. The tests never call it.
  served:
    api: openai
    base_url: "http://127.0.0.1:38481/v1"
    model: subject
    price: {input: 1, output: 2}
  judge:
    api: openai
    base_url: "http://127.0.0.1:38481/v1"
    model: judge
    price: {input: 3, output: 4}
    parameters: {seed: 1}
    concurrency: 1
    retries: 0
    timeout: 30
  hosted: {api: openai, base_url: "https://models.invalid/v1", model: large, api_key_env: LARGE_KEY}
  scripted: {command: [cat], inputs: [rules/tone.md]}
judge: judge
agents:
  worker: {command: [sh, tools/worker.sh], inputs: [rules/tone.md], timeout: 60}
  answerer: {command: [sh, tools/answerer.sh]}
  dev: {client: claude, model: sonnet, args: [--allowedTools, Bash]}
require:
  - files: [site/**]
    paths: [ship, write_page]
    follow_up: {path: tweak, max_lines: 20}
records: {push: all}
metadata: {team: site}
libraries:
  team:
    url: "../team"
    rev: main
    commit: "50dac4f21951fb3bde6c51fa722b6b6c2622d786"
    digest: "8e10062479c1eb9cdac506ef0d73572e64512c8b01081493271fc2e3e922395a"

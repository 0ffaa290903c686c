format: 1
ignore: [paths/drafts/]
models:
  # The generator serves this model on a free port. The tests never call it.
  served: {api: openai, base_url: "http://127.0.0.1:38087/v1", model: subject, temperature: 0, max_tokens: 64}
  judge: {command: [sh, tools/judge.sh]}
judge: judge
services:
  home: {base_url: "https://home.invalid/api", token_env: HOME_TOKEN}
records: {remote: origin, push: all}

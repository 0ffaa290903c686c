subject: {model: scripted}
cases:
  - id: thinks
    prompt: <think>Paris?</think>Lyon
    assertions: [{contains: Paris}]

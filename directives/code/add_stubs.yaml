description: Declare what a test of the feature will call, with no behaviour yet.
category: code
keywords: [stubs, declare interface, signatures]
instructions: |
  A test that cannot be compiled or loaded does not count as failing. So add the modules, types and functions that it
  will call, with bodies that only report "not implemented". If they all exist, skip this step.
roadblocks:
  - issue: The request leaves the interface open
    resolution: Follow the code around it. Ask the user if it will be public.
invalidates_state: [tests.green, review.verdict]

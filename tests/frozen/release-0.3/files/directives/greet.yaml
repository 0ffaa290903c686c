description: Greet the reader.
instructions: Say hello.

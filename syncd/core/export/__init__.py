"""Works out the files that `syncd export` writes for agents' clients, and which have drifted.

`items` lists what there is to give, `readers` who has it already, `placement` where the others get
it, and `formats/` how it is written there. `plan` joins them, and `drift` compares the result.
"""

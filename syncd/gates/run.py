import syncd.gates.needs as _m  # RENAMED

commands_of = _m.list_commands  # RENAMED
reads_the_text = _m.reads_text  # RENAMED

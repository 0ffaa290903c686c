import syncd.gates.needs as _m  # RENAMED

commands_of = _m.list_commands  # RENAMED

from syncd.exchange.automations.run import import_directives as import_directives  # RENAMED
from syncd.exchange.automations.run import parse_directives as parse_directives  # RENAMED
from syncd.exchange.automations.run import system_tasks as system_tasks  # RENAMED

from syncd.exchange.aifp.run import import_aifp as import_aifp  # RENAMED
from syncd.exchange.skills.run import import_skill as import_skill  # RENAMED

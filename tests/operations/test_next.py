import subprocess
import sys

PRINT_MODULES_AFTER_NEXT = """
import sys
from syncd.base.location import locate
from syncd.operations import registry
from syncd.operations.dispatch import Dispatcher

Dispatcher(locate(".")).run(registry.next)
print(*sys.modules)
"""


def test_options_from_a_directive_put_those_that_hold_first(repo):
    names = ("low", "unknown", "refuted", "high")
    files = {f"directives/{name}.yaml": {"description": "D"} for name in names}
    files["directives/anywhere.yaml"] = {"description": "A", "available_when": True, "priority": 40}
    files["directives/here.yaml"] = """
        description: Here
        available_when: true
        interactions:
          - {directive: low, priority: 1}
          - {directive: unknown, when: later, priority: 99}
          - {directive: refuted, when: ready == false and later, priority: 99}
          - {directive: high, when: ready, priority: 80}
    """
    repo.commit(files)
    repo.syncd("state", "set", "ready=true")
    options = repo.syncd("next", "--from", "here")["options"]
    assert [(option["directive"], option.get("needs")) for option in options] == [
        ("high", None),
        ("anywhere", None),
        ("low", None),
        ("unknown", ["later"]),
    ]


def test_next_on_a_walk_loads_no_other_feature(library):
    library.syncd("start")
    command = [sys.executable, "-P", "-c", PRINT_MODULES_AFTER_NEXT]
    modules = subprocess.check_output(command, cwd=library.path, text=True).split()
    assert "syncd.walks.position" in modules
    assert not {"syncd.chains", "syncd.gates", "syncd.triggers"}.intersection(modules)

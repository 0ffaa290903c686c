"""The Python API mirrors the operations, and is documented, typed and lazy."""

import inspect
import re
import subprocess
import sys
from types import SimpleNamespace
from typing import get_args, get_type_hints, is_typeddict

import pytest

import syncd
from syncd.operations.registry import OPERATIONS
from tests.docs.pages import read
from tests.repos import PROJECT

# These serve a command or a hook, and are of no use to a caller.
INTERNAL = {
    "compile",
    "check_inputs",
    "sync_with_push",
    "eval_for_hook",
    "carry_out",
    "unwalked",
    "report_details",
}
PUBLIC = sorted(
    name
    for name in OPERATIONS
    if name not in INTERNAL and not name.startswith(("toolkit.", "guard."))
)
MEMBERS = [name for name in vars(syncd.Repository) if not name.startswith("_")]


def parameters(function):
    """List all but the first, which is the checkout or the repository."""
    listed = list(inspect.signature(function).parameters.values())[1:]
    return [found for found in listed if found.name != "as_agent" and found.name[0] != "_"]


def find_typed_dicts(hint):
    if is_typeddict(hint):
        yield hint
    for inner in get_type_hints(hint).values() if is_typeddict(hint) else get_args(hint):
        yield from find_typed_dicts(inner)


def python(code):
    return subprocess.run(
        [sys.executable, "-P", "-c", code], capture_output=True, text=True, check=True
    ).stdout.strip()


def test_the_methods_are_exactly_the_public_operations():
    assert sorted(set(MEMBERS) - {"path", "warnings", "close"}) == PUBLIC


@pytest.mark.parametrize("name", PUBLIC)
def test_a_method_has_its_operations_signature(name):
    method = getattr(syncd.Repository, name)
    operation = OPERATIONS[name].load()
    assert parameters(method) == parameters(operation)
    assert get_type_hints(method)["return"] == get_type_hints(operation)["return"]


@pytest.mark.parametrize("name", PUBLIC)
def test_a_method_passes_every_argument_on(name):
    recorder = SimpleNamespace(call=lambda operation, **arguments: (operation.name, arguments))
    method = getattr(syncd.Repository, name)
    given = {parameter.name: object() for parameter in parameters(method)}
    assert method.__wrapped__(SimpleNamespace(_caller=recorder), **given) == (name, given)


def list_functions():
    toolkit = {name: getattr(syncd.toolkit, name) for name in syncd.toolkit.__all__}
    return toolkit | {name: getattr(syncd.Repository, name) for name in PUBLIC}


def test_every_function_is_documented():
    page = read("docs/reference/python.md")
    for name, function in list_functions().items():
        assert function.__doc__, name
        assert re.search(rf"`{name}[`(]", page), name


def test_every_functions_types_are_exported():
    for name, function in list_functions().items():
        for hint in get_type_hints(function).values():
            used = {kind.__name__ for kind in find_typed_dicts(hint)}
            assert used <= set(syncd.types.__all__), name


def test_the_page_has_the_toolkits_positional_parameters():
    page = read("docs/reference/python.md")
    for name in syncd.toolkit.__all__:
        listed = parameters(getattr(syncd.toolkit, name))
        positional = [found.name for found in listed if found.kind is found.POSITIONAL_OR_KEYWORD]
        assert f"`{name}({', '.join(positional)})`" in page


def test_importing_syncd_imports_nothing_else():
    assert (
        python("import sys; had = set(sys.modules); import syncd; print(set(sys.modules) - had)")
        == "{'syncd'}"
    )


def test_everything_but_heavy_libraries_is_there_after_a_bare_import():
    code = """if True:
        import sys, syncd
        print(syncd.toolkit.get_fallback_step.__name__, end=" ")
        print(syncd.types.Position.__name__, syncd.open.__name__)
        heavy = {"pygit2", "yaml", "jsonschema", "click"}
        print(hasattr(syncd, "absent"), heavy & set(sys.modules))"""
    assert python(code) == "get_fallback_step Position open\nFalse set()"


def test_a_type_checker_sees_through_the_lazy_names(tmp_path):
    (tmp_path / "user.py").write_text(
        "import syncd\n"
        "with syncd.open('.') as repo:\n"
        "    position: syncd.types.Position = repo.next()\n"
        "    wrong: int = syncd.toolkit.get_steps_for_directive_path(repo, 'p')[0]['step_id']\n"
        "    syncd.opne\n"
        "    repo.start('p', refresh='yes')\n"
    )
    command = [sys.executable, "-m", "mypy", "--strict", tmp_path / "user.py"]
    said = subprocess.run(command, cwd=PROJECT, capture_output=True, text=True).stdout
    assert re.findall(r"user.py:(\d): error: .*\[(.*)\]", said) == [
        ("4", "assignment"),
        ("5", "attr-defined"),
        ("6", "arg-type"),
    ], said

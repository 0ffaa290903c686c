"""The public surface, with a line for each thing that someone may rely on."""

import ast
import inspect
import json
from types import NoneType, UnionType
from typing import Literal, Union, get_args, get_origin, get_type_hints, is_typeddict

import click

import syncd
from syncd.base import errors
from syncd.base.codes import Code
from syncd.cli.main import syncd as root
from syncd.mcp.tools import TOOLS
from syncd.operations.registry import OPERATIONS
from syncd.setup.demo import Event
from tests.docs.commands import contexts
from tests.frozen import answers
from tests.repos import PROJECT

# "OWNER needs THING" is a demand on the user. It may be lifted, but an existing owner gains none.
NEEDS = " needs "

# No type declares the keys of these replies.
_UNTYPED = (
    "--version",
    "completion bash",
    "daemon status",
    "daemon stop",
    "list projects",
    "list walks",
    "absent",
)
_ERRORS = {
    kind.__name__: kind.exit_code for kind in (errors.Refusal, errors.UsageError, errors.Fault)
}


def facts(repo):
    """Return every line of the surface. `repo` is the frozen repository."""
    return {
        *_commands(),
        *_replies(repo),
        *_codes(),
        *_sql(repo),
        *_tools(),
        *_formats(),
        *_python(),
    }


def _commands():
    for context in (click.Context(root, None, "syncd"), *contexts()):
        owner = f"command {context.command_path}"
        yield owner
        # Only an argument's place is public, and arguments come in order.
        parameters = context.command.params
        arguments = [found for found in parameters if isinstance(found, click.Argument)]
        for place, argument in enumerate(arguments, 1):
            yield from _parameter(owner, argument, f"<{place}>", takes_value=False)
        for option in parameters:
            if isinstance(option, click.Option) and not option.hidden:
                for name in (*option.opts, *option.secondary_opts):
                    yield from _parameter(owner, option, name, takes_value=not option.is_flag)


def _parameter(owner, parameter, name, takes_value):
    line = f"{owner} {name} VALUE" if takes_value else f"{owner} {name}"
    yield line
    yield from (f"{line} = {choice}" for choice in getattr(parameter.type, "choices", ()))
    if parameter.multiple or parameter.nargs < 0:
        yield f"{line} repeats"
    if parameter.required:
        yield owner + NEEDS + name


def _replies(repo):
    public = [name for name in OPERATIONS if hasattr(syncd.Repository, name)]
    for name in public:
        yield from _describe_type(
            f"reply {name}", get_type_hints(OPERATIONS[name].load())["return"]
        )
    for kind in (Event, *(getattr(syncd.types, name) for name in syncd.types.__all__)):
        if is_typeddict(kind):
            yield from _describe_keys(kind)
    for question in _UNTYPED:
        name = "error" if question == "absent" else question
        yield from _describe_value(
            f"reply {name}: ", json.loads(repo.run("--json", *question.split()).out)
        )


def _describe_keys(kind):
    for key, hint in get_type_hints(kind).items():
        yield from _describe_type(f"json {kind.__name__}.{key}", hint)


def _describe_type(owner, hint):
    return (f"{owner}: {name}" for name in _alternatives(hint))


def _alternatives(hint):
    origin, inner = get_origin(hint), get_args(hint)
    if origin is Literal:
        return list(map(json.dumps, inner))
    if origin in (Union, UnionType):
        return [name for kind in inner if kind is not NoneType for name in _alternatives(kind)]
    if origin in (list, dict):
        return [f"{origin.__name__} of {name}" for name in _alternatives(inner[-1])]
    return [(origin or hint).__name__]


def _describe_value(route, value):
    if isinstance(value, list):
        for item in value:
            yield from _describe_value(f"{route}[]", item)
    elif isinstance(value, dict):
        for key, inner in value.items():
            yield f"{route}.{key}"
            yield from _describe_value(f"{route}.{key}", inner)


def _codes():
    yield from (f"code {code}" for code in Code)
    for file in (PROJECT / "syncd").rglob("*.py"):
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.Call) and getattr(node.func, "id", None) in _ERRORS:
                yield from _error_facts(node)


def _error_facts(call):
    """The exit code and the details of an error that is made with a member of `Code`."""
    if not call.args or not ast.unparse(call.args[0]).startswith("Code."):
        return
    code = Code[call.args[0].attr]
    yield f"code {code} exits {_ERRORS[call.func.id]}"
    for keyword in call.keywords:
        if keyword.arg not in (None, "hint"):
            yield f"code {code} has {keyword.arg}"


def _sql(repo):
    for table, columns in answers.columns(repo).items():
        yield from (f"sql {table}.{column}" for column in columns)


def _tools():
    for name, tool in TOOLS.items():
        listed = tool.describe()
        yield f"mcp {name}"
        yield from _schema(f"mcp {name}", listed.input_schema)
        # What lies deeper has the types of the other replies.
        yield from (f"mcp {name} returns {key}" for key in listed.output_schema["properties"])


def _formats():
    for file in (PROJECT / "schemas").glob("*.schema.json"):
        name, schema = file.name.partition(".")[0], json.loads(file.read_bytes())
        roots = {name: schema} if "properties" in schema else {}
        if name == "logbook":
            roots = {
                f"{name}#{key}": found for key, found in schema["$defs"].items() if key != "header"
            }
        for title, start in roots.items():
            yield f"format {title}"
            yield from _schema(f"format {title}", start, file)


def _schema(route, schema, file=None, followed=(), is_optional=False):
    """Yield the lines of a schema's keys.

    References are followed, so that moving a definition between files removes nothing.
    """
    if not isinstance(schema, dict):
        return
    reference = schema.get("$ref")
    if reference:
        name, _, pointer = reference.partition("#/$defs/")
        target = file.with_name(name) if name else file
        if (target, pointer) not in followed:
            definition = json.loads(target.read_bytes())["$defs"][pointer]
            yield from _schema(
                route, definition, target, (*followed, (target, pointer)), is_optional
            )
    yield from (f"{route} = {json.dumps(value)}" for value in schema.get("enum", ()))
    if not is_optional:
        yield from (route + NEEDS + key for key in schema.get("required", ()))
    for key, inner in schema.get("properties", {}).items():
        yield f"{route}.{key}"
        yield from _schema(f"{route}.{key}", inner, file, followed)
    for keyword, suffix in (("items", "[]"), ("additionalProperties", ".*")):
        lines = list(_schema(route + suffix, schema.get(keyword), file, followed))
        if lines:
            yield route + suffix
            yield from lines
    for inner in schema.get("allOf", ()):
        yield from _schema(route, inner, file, followed, is_optional)
    for inner in (
        *schema.get("anyOf", ()),
        *schema.get("oneOf", ()),
        schema.get("then"),
        schema.get("else"),
    ):
        yield from _schema(route, inner, file, followed, is_optional=True)


def _python():
    modules = (syncd, syncd.toolkit, syncd.types)
    named = {
        f"{module.__name__}.{name}": getattr(module, name)
        for module in modules
        for name in module.__all__
    }
    for member in vars(syncd.Repository):
        if not member.startswith("_"):
            named[f"syncd.Repository.{member}"] = getattr(syncd.Repository, member)
    for name, value in named.items():
        yield f"python {name}"
        if inspect.isfunction(value):
            yield from _signature(f"python {name}", value)


def _signature(owner, function):
    parameters = [
        parameter
        for parameter in inspect.signature(function).parameters.values()
        if parameter.name != "self"
    ]
    for place, parameter in enumerate(parameters, 1):
        is_variadic = parameter.kind in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD)
        yield f"{owner}({parameter.replace(annotation=parameter.empty, default=parameter.empty)})"
        if parameter.kind in (parameter.POSITIONAL_ONLY, parameter.POSITIONAL_OR_KEYWORD):
            yield f"{owner}({parameter.name}) is at {place}"
        if parameter.default is not parameter.empty:
            yield f"{owner}({parameter.name}) defaults to {parameter.default!r}"
        elif not is_variadic:
            yield owner + NEEDS + parameter.name
    returned = get_type_hints(function).get("return", NoneType)
    if returned is not NoneType:
        yield from _describe_type(f"{owner} returns", returned)

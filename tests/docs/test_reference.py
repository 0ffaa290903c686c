import ast
import json
import re

import pytest

from syncd.base.replies.core import Option, Position
from tests.docs.commands import contexts
from tests.docs.pages import PAGES, name_of, prose, read
from tests.docs.reference import regenerated
from tests.repos import PROJECT

NAMES = list(map(name_of, PAGES))
SCHEMAS = sorted(map(name_of, (PROJECT / "schemas").glob("*.json")))


def keys_in(schema):
    """Every key that a schema declares, wherever it does so, with that key's own schema."""
    if isinstance(schema, dict):
        yield from schema.get("properties", {}).items()
        schema = list(schema.values())
    if isinstance(schema, list):
        for child in schema:
            yield from keys_in(child)


def section(text, heading):
    return re.split(r"^#+ ", text.partition(f"# {heading}\n")[2], flags=re.MULTILINE)[0]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page.read_text("utf-8")), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def codes_given_to(*callees):
    for file in (PROJECT / "syncd").rglob("*.py"):
        for node in ast.walk(ast.parse(file.read_text("utf-8"))):
            is_wanted = (
                isinstance(node, ast.Call)
                and getattr(node.func, "id", None) in callees
                and node.args
            )
            if is_wanted and isinstance(node.args[0], ast.Constant):
                yield node.args[0].value


@pytest.mark.parametrize("page", NAMES)
def test_the_generated_parts_are_current(page):
    assert regenerated(read(page)) == read(page), "run `make docs`"


def test_every_command_and_option_is_documented():
    page = read("docs/commands.md")
    for context in contexts():
        text = section(page, context.command_path)
        assert text, f"{context.command_path} is missing; run `make docs`"
        for option in context.command.params:
            if option.param_type_name == "option" and not option.hidden:
                assert option.help, f"{context.command_path} {option.opts[0]} has no help"
                assert option.opts[0] in text + section(page, "Common options")


@pytest.mark.parametrize("schema", SCHEMAS)
def test_every_schema_key_has_a_description_and_is_documented(schema):
    manual = "".join(map(read, NAMES)).replace(r"\|", "|")
    keys = list(keys_in(json.loads(read(schema))))
    assert keys
    for key, declared in keys:
        assert declared.get("description"), f"{key} has no description"
        assert re.search(
            rf"[`.]{re.escape(key)}` \|.*{re.escape(declared['description'])}", manual
        ), key


def test_the_tables_and_columns_on_the_page_are_the_public_ones(repo):
    page = read("docs/sql.md")
    tables = repo.column(
        "select name from pragma_table_list where name not glob '_*' and name not glob 'sqlite_*'"
    )
    assert set(re.findall(r"^### (\w+)$", page, re.MULTILINE)) == set(tables)
    for table in tables:
        cells = " ".join(re.findall(r"^\| (.*?) \|", section(page, table), re.MULTILINE))
        columns = repo.column("select name from pragma_table_info(?)", table)
        assert set(re.findall(r"`(\w+)`", cells)) == set(columns), table


def test_every_field_of_a_walks_reply_is_documented():
    page = read("docs/walks.md")
    assert [
        field
        for field in (*Position.__annotations__, *Option.__annotations__)
        if f"`{field}`" not in page
    ] == []


def test_every_diagnostic_and_error_code_is_documented():
    manual = "".join(map(read, NAMES))
    codes = set(codes_given_to("Problem", "Refusal", "UsageError", "Fault"))
    assert {"yaml-syntax", "out-of-order"} <= codes
    assert sorted(code for code in codes if f"`{code}`" not in manual) == []


@pytest.mark.parametrize("page", PAGES, ids=NAMES)
def test_links_lead_somewhere(page):
    for link in re.findall(r"\]\(([^)\s]+)\)", prose(page.read_text("utf-8"))):
        if "://" not in link:
            name, _, anchor = link.partition("#")
            target = page.parent / name if name else page
            assert target.exists(), link
            assert not anchor or anchor in anchors(target), link


def test_the_readme_lists_every_page():
    assert [name for name in NAMES[1:] if f"]({name})" not in read("README.md")] == []

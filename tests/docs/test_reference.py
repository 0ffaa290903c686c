import json
import re

import pytest

from syncd.base.codes import Code
from syncd.base.replies.core import Option, Position
from tests.docs.commands import contexts
from tests.docs.pages import PAGES, name_of, prose, read
from tests.docs.reference import regenerated
from tests.repos import PROJECT

NAMES = list(map(name_of, PAGES))
ERRORS = "docs/reference/errors.md"
SCHEMAS = sorted(map(name_of, (PROJECT / "schemas").glob("*.json")))


def find_keys(schema):
    """Yield every key that a schema declares, at any depth, with that key's own schema."""
    if isinstance(schema, dict):
        yield from schema.get("properties", {}).items()
        schema = list(schema.values())
    if isinstance(schema, list):
        for child in schema:
            yield from find_keys(child)


def section(text, heading):
    return re.split(r"^#+ ", text.partition(f"# {heading}\n")[2], flags=re.MULTILINE)[0]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page.read_text("utf-8")), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", NAMES)
def test_the_generated_parts_are_current(page):
    assert regenerated(read(page)) == read(page), "run `make docs`"


def test_every_command_and_option_is_documented():
    page = read("docs/reference/commands.md")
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
    keys = list(find_keys(json.loads(read(schema))))
    assert keys
    for key, declared in keys:
        assert declared.get("description"), f"{key} has no description"
        assert re.search(
            rf"[`.]{re.escape(key)}` \|.*{re.escape(declared['description'])}", manual
        ), key


def test_the_tables_and_columns_on_the_page_are_the_public_ones(repo):
    page = read("docs/reference/sql.md")
    tables = repo.column(
        "select name from pragma_table_list where name not glob '_*' and name not glob 'sqlite_*'"
    )
    assert set(re.findall(r"^### (\w+)$", page, re.MULTILINE)) == set(tables)
    for table in tables:
        cells = " ".join(re.findall(r"^\| (.*?) \|", section(page, table), re.MULTILINE))
        columns = repo.column("select name from pragma_table_info(?)", table)
        assert set(re.findall(r"`(\w+)`", cells)) == set(columns), table


def test_every_field_of_a_walks_reply_is_documented():
    page = read("docs/reference/walks.md")
    assert [
        field
        for field in (*Position.__annotations__, *Option.__annotations__)
        if f"`{field}`" not in page
    ] == []


def read_error_rows():
    """Yield each code on the page of errors, with its exit code or severity."""
    for codes, exit_code in re.findall(r"^\| (`.*?) \| (.*?) \|", read(ERRORS), re.MULTILINE):
        for code in re.findall(r"`(.*?)`", codes):
            yield code, exit_code


def test_the_page_of_errors_has_exactly_the_codes_there_are():
    assert {code for code, _ in read_error_rows()} == set(Code)


def test_the_page_of_errors_has_the_right_exit_codes():
    pinned = re.findall(r"^code (\S+) exits (\d)", read("tests/frozen/surface.txt"), re.MULTILINE)
    assert set(pinned) <= set(read_error_rows())


@pytest.mark.parametrize("page", PAGES, ids=NAMES)
def test_links_lead_somewhere(page):
    for link in re.findall(r"\]\(([^)\s]+)\)", prose(page.read_text("utf-8"))):
        if "://" not in link:
            name, _, anchor = link.partition("#")
            target = page.parent / name if name else page
            assert target.exists(), link
            assert not anchor or anchor in anchors(target), link


def test_the_readme_lists_every_guide():
    guides = [name for name in NAMES if name.startswith("docs/guides/")]
    assert [name for name in guides if f"]({name})" not in read("README.md")] == []


def test_the_reference_lists_all_its_pages():
    index = read("docs/reference/README.md")
    pages = [page.name for page in PAGES if page.parent.name == "reference"]
    assert [name for name in pages if f"]({name})" not in index] == ["README.md"]


def test_the_code_map_has_every_package():
    packages = [file.parent.name for file in (PROJECT / "syncd").glob("*/__init__.py")]
    assert [name for name in packages if f"`{name}/`" not in read("CONTRIBUTING.md")] == []

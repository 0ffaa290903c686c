"""What the frozen repository is asked, and what it means for an answer to still hold."""

import json

_LISTS = ("directives", "paths", "chains", "helpers", "suites", "automations", "projects", "walks")
_PROJECTS = ("open", "finished", "stopped", "escalated", "build_site")
QUESTIONS = (
    "check",
    *(f"list {kind}" for kind in _LISTS),
    *(f"next --project {project}" for project in _PROJECTS),
    "state --project finished",
    "show draft",
    "show directive:greet --file phrases.md",
    "find compose",
    "graph publish --project open",
    "log project:finished",
    "log build_site/home",
    "coverage build_site",
    "compare pages 1 2",
    "failures pages",
    "calibrate",
)
QUESTIONS_0_3 = (
    "check",
    *(f"list {kind}" for kind in _LISTS),
    *(f"next --project {project}" for project in ("open", "shipped", "run", "build_site")),
    *(f"log project:{project}" for project in ("shipped", "merged", "run", "leaked")),
    "show team.proofread",
    "show tone",
    "show titles/writes",
    "graph ship --project open",
    "log extras/about",
    "coverage build_site",
    "compare greetings 1 2",
    "failures capitals",
)
# The wording of messages is not public.
_WORDING = {"message", "hint", "why", "summary"}


def columns(repo):
    """Return the public columns, by table."""
    tables = repo.column(
        "select name from pragma_table_list where name not glob '_*' and name not glob 'sqlite_*'"
    )
    query = "select name from pragma_table_info(?) where name not glob '_*'"
    return {table: repo.column(query, table) for table in sorted(tables)}


def rows(repo, table, columns):
    listed = ", ".join(f'{table}."{column}"' for column in columns)
    return _ask(repo, "sql", f"select {listed} from {table} order by {listed}")


def reply(repo, question):
    return _make_portable(repo, _ask(repo, *question.split()))


def _ask(repo, *arguments):
    ran = repo.run(*arguments, "--json")
    # A record that is skipped and a definition that is left out are both warnings.
    assert (ran.code, ran.err) == (0, ""), (arguments, ran)
    return json.loads(ran.out)


def _make_portable(repo, answer):
    """Return the answer without its wording, and without this copy's folder and commit."""
    local = (str(repo.path), repo.git("rev-parse", "HEAD")[:12])

    def is_kept(key, value):
        is_local = isinstance(value, str) and any(text in value for text in local)
        return key not in _WORDING and not is_local

    def strip(value):
        if isinstance(value, dict):
            return {key: strip(inner) for key, inner in value.items() if is_kept(key, inner)}
        if isinstance(value, list):
            return [strip(item) for item in value]
        return value

    return strip(answer)


def drop_new_fields(actual, expected):
    """Return `actual` without the fields that `expected` lacks, also inside a column of JSON."""
    if isinstance(actual, dict) and isinstance(expected, dict):
        return {
            key: drop_new_fields(actual[key], expected[key]) for key in expected if key in actual
        }
    if isinstance(actual, list) and isinstance(expected, list) and len(actual) == len(expected):
        return list(map(drop_new_fields, actual, expected))
    if isinstance(actual, str) and isinstance(expected, str) and expected.startswith(("{", "[")):
        try:
            if drop_new_fields(json.loads(actual), json.loads(expected)) == json.loads(expected):
                return expected
        except ValueError:
            pass
    return actual

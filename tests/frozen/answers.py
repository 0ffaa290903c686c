"""What the frozen repository is asked, and what it means for an answer to still hold."""

import json

QUESTIONS = (
    "check",
    *(
        f"list {kind}"
        for kind in ("directives", "paths", "chains", "helpers", "suites", "automations")
    ),
    *(f"list {kind}" for kind in ("projects", "walks")),
    *(
        f"next --project {project}"
        for project in ("open", "finished", "stopped", "escalated", "build_site")
    ),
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
# The wording of messages is not public.
_WORDING = {"message", "hint", "why", "summary"}


def columns(repo):
    """The public ones, by table."""
    tables = repo.column(
        "select name from pragma_table_list where name not glob '_*' and name not glob 'sqlite_*'"
    )
    query = "select name from pragma_table_info(?) where name not glob '_*'"
    return {table: repo.column(query, table) for table in sorted(tables)}


def rows(repo, table, columns):
    listed = ", ".join(f'{table}."{column}"' for column in columns)
    return _ask(repo, "sql", f"select {listed} from {table} order by {listed}")


def reply(repo, question):
    return _portable(repo, _ask(repo, *question.split()))


def _ask(repo, *arguments):
    ran = repo.run(*arguments, "--json")
    # A record that is skipped and a definition that is left out are both warnings.
    assert (ran.code, ran.err) == (0, ""), (arguments, ran)
    return json.loads(ran.out)


def _portable(repo, answer):
    """Less its wording, and what belongs to this copy: its folder, and its commit."""
    local = (str(repo.path), repo.git("rev-parse", "HEAD")[:12])

    def is_kept(key, value):
        return key not in _WORDING and not (
            isinstance(value, str) and any(one in value for one in local)
        )

    def kept(value):
        if isinstance(value, dict):
            return {key: kept(inner) for key, inner in value.items() if is_kept(key, inner)}
        return list(map(kept, value)) if isinstance(value, list) else value

    return kept(answer)


def narrowed(actual, expected):
    """`actual` less the fields that later releases have added, also inside a column of JSON."""
    if isinstance(actual, dict) and isinstance(expected, dict):
        return {key: narrowed(actual[key], expected[key]) for key in expected if key in actual}
    if isinstance(actual, list) and isinstance(expected, list) and len(actual) == len(expected):
        return list(map(narrowed, actual, expected))
    if isinstance(actual, str) and isinstance(expected, str) and expected.startswith(("{", "[")):
        try:
            if narrowed(json.loads(actual), json.loads(expected)) == json.loads(expected):
                return expected
        except ValueError:
            pass
    return actual

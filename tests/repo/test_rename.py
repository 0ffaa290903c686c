import errno
import os
import subprocess
import sys

import pytest

import syncd
from syncd.base.location import locate
from syncd.core.diff.revisions import RevisionDiff
from syncd.core.symbols.collect import build_table
from syncd.core.symbols.rename import plan_rename
from syncd.core.symbols.rewrite import apply_edits
from syncd.repo.check import load_catalog
from syncd.repo.checkout import Checkout
from syncd.storage.git import sources

SHOP = {
    ".syncd.yaml": "format: 1\nrequire: [{files: [src], paths: [ship]}]\n",
    "directives/build.yaml": "description: Build.\nproduces_state: {built: true}\n",
    "directives/test.yaml": """
        description: Test what is built.
        requires_state: built
        reports_state: {tests.name: string}
    """,
    "directives/poll.yaml": """
        description: Poll.
        trigger: {type: condition, poll: read, when: level > 1}
        interactions: [{directive: poll}]
        helpers: [read, {name: send, parameters_mapping: {text: "${read.level}"}}]
    """,
    "directives/helpers/read.yaml": "description: Read.\nrun: {command: [date]}\n",
    "directives/helpers/send.yaml": """
        description: Send.
        parameters: [{name: text}]
        run: {command: [echo, --, "${text}"]}
    """,
    "paths/verify.yaml": """
        steps:
          - build
          - directive: test  # The last.
            next_on_failure: build
            acceptance_criteria:
              - {id: green, description: Green., check: {command: [sh, t.sh, "${tests.name}"]}}
    """,
    "paths/ship.yaml": """
        steps:
          - {path: verify}
          - {id: again, directive: test, independent_of: [verify.build]}
    """,
    "paths/release.yaml": """
        contracts:
          - {id: first, path: ship, directive: build}
          - {id: second, directive: test, depends_on: [first]}
    """,
    "evals/walks.yaml": "subject: {path: ship}\ncases_file: evals/walks.jsonl\n",
    "evals/walks.jsonl": {
        "id": "one",
        "reports": {"verify.test": [{"state": {"tests.name": "test"}}]},
        "assertions": [{"visits": ["verify.build", "verify.test", "again"]}, {"state": "built"}],
    },
    "t.sh": "true\n",
}
NAMES = [
    ("directive", "build"),
    ("directive", "poll"),
    ("helper", "read"),
    ("path", "verify"),
    ("path", "ship"),
    ("path", "release"),
    ("suite", "walks"),
    ("step", "verify/build"),
    ("step", "ship/verify"),
    ("step", "ship/verify.test"),
    ("step", "ship/again"),
    ("contract", "release/first"),
    ("key", "built"),
    ("key", "tests.name"),
]


@pytest.fixture
def shop(repo):
    repo.commit(SHOP)
    repo.git("switch", "-qc", "renaming")
    return repo


def read(repo, file):
    return (repo.path / file).read_bytes().decode()


def review(repo):
    repo.commit()
    return syncd.open(repo.path).review(base="main")


def refuse(repo, *arguments, code=1):
    """Return the error of a rename, which must have left every file as it was."""
    repo.commit()
    error = repo.refused("rename", *arguments, code=code)
    assert repo.git("status", "--porcelain") == ""
    return error


def test_each_name_of_the_starter_can_be_renamed_with_no_weakening(bare_repo):
    bare_repo.syncd("init", "--starter")
    bare_repo.commit()
    checkout = Checkout(locate(str(bare_repo.path)))
    source = sources.open_commit(checkout.store, "HEAD")
    before = load_catalog(checkout, source)
    table = build_table(source, before.entries)
    symbols = {each.symbol for file in table.files for each in table.list_in_file(file)}
    assert len(symbols) > 100

    for symbol in sorted(symbols):
        plan = plan_rename(before, table, symbol, f"{symbol.name}_2")
        renamed = sources.with_blobs(checkout.store, source, dict.fromkeys(plan.moves))
        for file in {*plan.edits, *plan.moves}:
            content = apply_edits(table.files[file].text, plan.edits.get(file, ())).encode()
            renamed = sources.with_files(
                checkout.store, renamed, {plan.moves.get(file, file): content}
            )
        after = load_catalog(checkout, renamed)
        diff = RevisionDiff(before, after)
        changes = [(change["kind"], change["change"]) for change in diff.changes]
        assert after.diagnostics() == [], symbol
        assert (changes, diff.weakened) == ([(symbol.kind, "renamed")], []), symbol


@pytest.mark.parametrize(("kind", "old"), NAMES)
def test_a_review_sees_only_the_rename(shop, kind, old):
    shop.syncd("rename", old, "other")
    reviewed = review(shop)
    changes = [
        (each["kind"], each["change"]) for each in reviewed["changes"] if each["kind"] != "file"
    ]
    assert (changes, reviewed["weakened"]) == ([(kind, "renamed")], [])
    assert reviewed["diagnostics"] == []


def test_many_renames_on_one_branch_weaken_nothing(shop):
    for number, (_, old) in enumerate(reversed(NAMES)):
        shop.syncd("rename", old, f"name_{number}")
    assert review(shop)["weakened"] == []


def test_a_rename_does_not_hide_a_weaker_step(shop):
    shop.syncd("rename", "ship/again", "twice")
    shop.write({"paths/ship.yaml": "steps: [{path: verify}, {id: twice, directive: test}]\n"})
    assert "step twice: it no longer has to be independent" in review(shop)["weakened"][0]["text"]


def test_a_renamed_key_does_not_hide_a_changed_script(shop):
    shop.syncd("rename", "tests.name", "tests.id")
    shop.write({"t.sh": "exit 0\n"})
    assert "t.sh" in review(shop)["weakened"][0]["text"]


def test_a_key_that_is_replaced_in_only_some_places_is_not_renamed(shop):
    shop.write(
        {
            "directives/build.yaml": "description: Build.\nproduces_state: {made: true}\n",
            "directives/test.yaml": read(shop, "directives/test.yaml").replace(": built", ": made"),
        }
    )
    assert review(shop)["weakened"] != []


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_all_but_the_name_stays_as_it_was_saved(shop, encoding):
    text = "# é build\r\nsteps:\r\n  -   'NAME'   # first\r\n\r\n"
    text += '  - {directive: test, next_on_failure: "NAME"}'
    shop.write({"paths/odd.yaml": text.replace("NAME", "build").encode(encoding)})
    shop.syncd("rename", "build", "make")
    assert (shop.path / "paths/odd.yaml").read_bytes() == text.replace("NAME", "make").encode(
        encoding
    )


def test_line_ends_that_git_converts_stay(shop):
    shop.commit(
        {".gitattributes": "*.yaml text eol=crlf\n", "paths/odd.yaml": b"steps: [build]\r\n"}
    )
    shop.syncd("rename", "build", "make")
    assert read(shop, "paths/odd.yaml") == "steps: [make]\r\n"


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("steps: ['build']", "steps: [{id: make, directive: 'build'}]"),
        ("steps: [{directive: build}]", "steps: [{id: make, directive: build}]"),
        ("steps:\r\n- directive: build # a", "steps:\r\n- id: make\r\n  directive: build # a"),
    ],
)
def test_a_step_with_no_id_gets_one(shop, before, after):
    shop.write({"paths/odd.yaml": before.encode()})
    shop.syncd("rename", "odd/build", "make")
    assert read(shop, "paths/odd.yaml") == after


def test_a_step_keeps_its_id_where_the_new_name_is_another_steps(shop):
    shop.commit({"paths/odd.yaml": "steps: [build, {id: make, directive: test}]"})
    shop.syncd("rename", "build", "make")
    assert read(shop, "paths/odd.yaml").startswith("steps: [{id: build, directive: make}, ")


def test_a_dry_run_writes_nothing(shop):
    reply = shop.syncd("rename", "build", "make", "--dry-run")
    assert (reply["written"], reply["steps"]) == (False, ["verify/make"])
    assert shop.git("status", "--porcelain") == ""


def test_prose_with_the_old_name_is_listed(shop):
    reply = syncd.open(shop.path).rename("built", "made")
    assert reply["mentions"] == [{"file": "directives/test.yaml", "line": 1}]


def test_prose_is_listed_on_the_line_that_it_moves_to(shop):
    steps = "# build\nsteps:\n  - directive: build\n  - {id: make, directive: poll}  # build\n"
    shop.commit({"paths/odd.yaml": steps})
    mentions = syncd.open(shop.path).rename("build", "make", kind="directive")["mentions"]
    assert [each["line"] for each in mentions if each["file"] == "paths/odd.yaml"] == [1, 5]


def test_a_walk_under_way_goes_on_under_the_old_names(shop):
    shop.syncd("start", "verify")
    shop.syncd("rename", "build", "make")
    shop.commit()
    assert shop.run("done", "build").code == 0


def test_an_included_skill_stays_where_it_is(repo):
    skill = "---\nname: deploy\ndescription: Deploy.\n---\nDeploy it.\n"
    repo.commit(
        {
            ".syncd.yaml": "format: 1\ninclude: [.claude/skills/**]\n",
            ".claude/skills/deploy/SKILL.md": skill,
            "paths/go.yaml": "steps: [deploy]\n",
        }
    )
    repo.git("switch", "-qc", "renaming")
    repo.syncd("rename", "deploy", "publish")
    assert read(repo, "directives/publish.yaml") == "skill: .claude/skills/deploy\n"
    assert [change["change"] for change in review(repo)["changes"]] == ["renamed"]


def test_the_kind_settles_a_name_that_two_things_have(shop):
    shop.write({"paths/build.yaml": "steps: [build]\n"})
    assert refuse(shop, "build", "make", code=2)["code"] == "usage"
    reply = shop.syncd("rename", "build", "make", "--kind", "path")
    assert [file["file"] for file in reply["files"]] == ["paths/make.yaml"]


@pytest.mark.parametrize(
    ("old", "new", "code"),
    [
        ("nothing", "other", "not-found"),
        ("ship/nothing", "other", "not-found"),
        ("build", "test", "name-taken"),
        ("verify/build", "test", "name-taken"),
        ("built", "tests.name", "name-taken"),
        ("build", "../Build", "bad-argument"),
        ("verify/build", "end", "bad-argument"),
        ("built", "and", "bad-argument"),
        ("built", "project.built", "bad-argument"),
        ("test", "null", "cannot-edit"),
    ],
)
def test_a_name_that_will_not_do_is_refused(shop, old, new, code):
    assert refuse(shop, old, new, code=2 if code == "bad-argument" else 1)["code"] == code


@pytest.mark.parametrize(
    ("files", "code"),
    [
        ({"paths/odd.yaml": "steps: [build"}, "broken-definition"),
        ({"paths/odd.yaml": "description: &a build\nsteps: [*a]"}, "cannot-edit"),
        ({"paths/odd.yaml": b"steps: [build] # \xff"}, "cannot-edit"),
        ({"paths/odd.yaml": 'steps: ["\\x62uild"]'}, "invalid-edit"),
        ({".gitignore": "make.yaml"}, "cannot-edit"),
    ],
)
def test_a_file_that_cannot_follow_stops_the_rename(shop, files, code):
    shop.write(files)
    assert refuse(shop, "build", "make")["code"] == code


def test_a_broken_file_without_the_name_is_no_obstacle(shop):
    shop.write({"paths/odd.yaml": "steps: [test"})
    assert shop.syncd("rename", "build", "make")["written"]


def test_a_write_that_fails_puts_the_other_files_back(shop, monkeypatch):
    def fail(*_):
        raise OSError(errno.EACCES, "Permission denied")

    monkeypatch.setattr(os, "rename", fail)
    assert "nothing was renamed" in shop.run("rename", "build", "make").err
    assert shop.git("status", "--porcelain") == ""


@pytest.mark.parametrize("write", ["replace", "rename"])
def test_a_signal_just_after_a_write_puts_the_files_back(shop, write):
    script = f"""
import os, runpy, signal
real = os.{write}
def write_and_end(origin, file):
    real(origin, file)
    if str(file).endswith(".yaml"):
        os.{write} = real
        signal.raise_signal(signal.SIGTERM)
os.{write} = write_and_end
runpy.run_module("syncd", run_name="__main__")
"""
    command = [sys.executable, "-c", script, "rename", "build", "make"]
    assert subprocess.run(command, cwd=shop.path, check=False).returncode in (130, -2, -15, 143)
    assert shop.git("status", "--porcelain") == ""


@pytest.fixture
def host(shop):
    """Another repository, which has the shop as a library."""
    host = type(shop).create(shop.path.parent / "host")
    host.commit({".syncd.yaml": "format: 1\n"})
    host.syncd("library", "add", shop.path.as_uri(), "--as", "shop")
    host.commit(
        {
            "directives/build.yaml": "description: Our own.\n",
            "paths/own.yaml": "steps: [{id: ours, directive: build}, shop.build]\n",
        }
    )
    return host


@pytest.mark.parametrize("old", ["shop.build", "shop.verify/build", "built"])
def test_what_a_library_names_is_refused(host, old):
    assert "library `shop`" in refuse(host, old, "other")["message"]


def test_a_librarys_namesake_is_left_alone(host):
    host.syncd("rename", "build", "make")
    assert read(host, "paths/own.yaml") == "steps: [{id: ours, directive: make}, shop.build]\n"


def test_a_step_that_names_a_librarys_directive_can_be_renamed(host):
    host.syncd("rename", "own/build", "theirs")
    assert "{id: theirs, directive: shop.build}" in read(host, "paths/own.yaml")

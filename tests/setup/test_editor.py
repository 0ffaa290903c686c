"""What `init` sets up for editors, tried with the programs that read it."""

import codecs
import json
import re
import signal
import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st

from syncd.core.formats.jsonc import Jsonc
from tests.setup.language_server import Editor

THEIRS = """\
{
\t// Ours, with a URL in it: http://example.invalid
\t"yaml.schemas": {"./k8s.json": "deploy/*.yaml"}, /* kept */
\t"editor.rulers": [80,], // last
}
"""
MISSING_DIRECTIVE = ("paths/new/p.yaml", "2", "unknown-reference")


@pytest.fixture
def editor(bare_repo, needs):
    """The language server, in a repository with the starter library. It takes seconds to start."""
    program = needs("yaml-language-server")
    bare_repo.write(
        {".syncd.yaml": "format: 1\nignore: [paths/openapi]\n", "api/paths/pets.yaml": "get: {}\n"}
    )
    bare_repo.syncd("init", "--starter")
    editor = Editor(program, bare_repo.path)
    yield editor
    editor.close()


def test_the_language_server_flags_unknown_keys(editor):
    (typo,) = editor.open("directives/deep/a.yml", "description: A\ninstrucions: x\n")
    assert "instrucions" in typo
    assert "formt" in "".join(editor.open(".syncd.yaml", "formt: 1\n"))


def test_the_language_server_completes_keys(editor):
    def complete(name, text, line, character):
        editor.open(name, text)
        return {
            item["label"] for item in editor.ask_at("completion", name, line, character)["items"]
        }

    assert "requires_state" in complete("directives/b.yaml", "description: B\nrequ\n", 1, 4)
    step = "steps:\n  - directive: a\n    next\n"
    assert "next_on_failure" in complete("paths/p.yaml", step, 2, 8)
    condition = "applies_when:\n  tasks.open:\n    g\nsteps: [a]\n"
    assert "gt" in complete("paths/q.yaml", condition, 2, 5)


def test_the_language_server_explains_a_key(editor):
    assert editor.open("paths/r.yaml", "steps:\n  - directive: a\n    waits_for: go\n") == []
    assert "waits here" in editor.ask_at("hover", "paths/r.yaml", 2, 6)["contents"]["value"]


def test_the_language_server_tells_helpers_from_directives(editor):
    assert editor.open("directives/helpers/h.yaml", "description: H\nreturn_type: boolean\n") == []
    assert editor.open("directives/helpers/i.yaml", "description: I\nlevel: 1\n") != []
    assert editor.open("directives/d.yaml", "description: D\nreturn_type: boolean\n") != []


def test_the_language_server_flags_nothing_that_is_foreign_or_sound(editor):
    assert editor.open("paths/openapi/users.yaml", "get: {}\n") == []
    assert editor.open("api/paths/users.yaml", "get: {}\n") == []
    starters = [*editor.folder.glob("paths/*.yaml"), *editor.folder.glob("directives/*/*.yaml")]
    for file in starters[:12]:
        assert editor.open(file.relative_to(editor.folder), file.read_text()) == [], file


def run_check_jsonschema(repo, kind, pattern):
    schema = f".syncd/schemas/{kind}.schema.json"
    command = ["check-jsonschema", "--schemafile", schema, *repo.path.glob(pattern)]
    return subprocess.run(command, cwd=repo.path, capture_output=True).returncode


def test_check_jsonschema_accepts_the_starter_library(bare_repo):
    bare_repo.syncd("init", "--starter")
    assert run_check_jsonschema(bare_repo, "directive", "directives/**/*.yaml") == 0
    assert run_check_jsonschema(bare_repo, "path", "paths/*.yaml") == 0
    assert run_check_jsonschema(bare_repo, "config", ".syncd.yaml") == 0
    assert bare_repo.diagnostics() == []


def test_check_jsonschema_rejects_a_typo(bare_repo):
    bare_repo.syncd("init", "--starter")
    bare_repo.write({"paths/typo.yaml": "steps: [{directive: a, waits_for: {n: {gte: 1}}}]\n"})
    assert run_check_jsonschema(bare_repo, "path", "paths/*.yaml") == 1


def save_as_on_windows(text):
    return codecs.BOM_UTF8 + text.replace("\n", "\r\n").encode()


@pytest.fixture(params=[str.encode, save_as_on_windows])
def their_settings(request, bare_repo):
    """The bytes of the user's settings, to which `init` has since added."""
    settings = request.param(THEIRS)
    files = {
        ".vscode/settings.json": settings,
        ".vscode/tasks.json": '{"tasks": [{"label": "build"}]}',
    }
    bare_repo.write(files)
    assert bare_repo.syncd("init")["updated"] == list(files)
    return settings


def test_settings_that_are_there_keep_every_byte(bare_repo, their_settings):
    edited = (bare_repo.path / ".vscode/settings.json").read_bytes()
    remaining = iter(edited)
    assert all(byte in remaining for byte in their_settings)
    assert edited.count(b"\r") in (0, edited.count(b"\n"))
    assert len(Jsonc(edited.decode("utf-8-sig")).get("yaml.schemas")) == 6


def test_the_task_is_added_after_the_users_own(bare_repo, their_settings):
    tasks = json.loads((bare_repo.path / ".vscode/tasks.json").read_text())["tasks"]
    assert [task["label"] for task in tasks] == ["build", "syncd: check"]


def test_a_second_init_changes_no_setting(bare_repo, their_settings):
    assert bare_repo.syncd("init")["updated"] == []


@pytest.mark.parametrize("text", ['{\n"a": 1\n"b": 2}', '{"yaml.schemas": 3}', "[]", '{"a": '])
def test_settings_that_cannot_be_merged_are_left_alone(bare_repo, text):
    bare_repo.write({".vscode/settings.json": text})
    assert re.search(r"settings.json was left alone.* line \d", bare_repo.run("init").err)
    assert (bare_repo.path / ".vscode/settings.json").read_text() == text


@pytest.mark.parametrize(
    ("file", "text", "words"),
    [
        ("settings", '{"yaml.schemas": null}', '"yaml.schemas" must be an object'),
        (
            "settings",
            '{"yaml.schemas": {"./.syncd/schemas/path.schema.json": 3}}',
            'path.schema.json" must be a list',
        ),
        ("settings", "[]", "the whole file must be an object"),
        ("tasks", '{"tasks": 3}', '"tasks" must be a list'),
    ],
)
def test_a_setting_of_the_wrong_type_is_named(bare_repo, file, text, words):
    bare_repo.write({f".vscode/{file}.json": text})
    assert words in bare_repo.run("init").err


def check_schemas(repo):
    return next(checkup for checkup in repo.syncd("doctor") if checkup["name"] == "schemas")


def test_doctor_finds_fresh_schemas_current(repo):
    repo.syncd("init")
    checkup = check_schemas(repo)
    assert checkup["status"] == "ok"
    assert checkup["message"] == ".syncd/schemas is current"


@pytest.mark.parametrize("text", [None, "{", THEIRS, '{"yaml.schemas": null}'])
def test_doctor_says_when_the_settings_do_not_point_at_the_schemas(repo, text):
    repo.syncd("init")
    repo.write({".vscode/settings.json": text})
    checkup = check_schemas(repo)
    assert checkup["status"] == "ok"
    assert "settings.json does not point at it" in checkup["message"]


JSON = st.recursive(
    st.none() | st.integers() | st.sampled_from(["", "// x", "/* y", '"']),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from("abc"), inner, max_size=3)
    ),
)


@given(
    st.dictionaries(st.sampled_from("abc"), JSON),
    st.sampled_from("abcd"),
    JSON,
    st.sampled_from(["", " // c\n", "/*}*/"]),
)
def test_an_edit_changes_one_value(before, key, value, comment):
    text = json.dumps(before, indent=1).replace("\n", comment + "\n")
    document = Jsonc(text[:-1] + comment + "}")
    document.put([key], value)
    assert Jsonc(document.text).get() == before | {key: value}


def write_schema_of_release(repo, version):
    repo.syncd("init")
    schema = {"$comment": f"syncd {version}", "type": "object"}
    repo.write({".syncd/schemas/path.schema.json": schema})


def test_a_schema_of_an_older_release_is_replaced(repo):
    write_schema_of_release(repo, "0.0.1")
    assert "older" in check_schemas(repo)["message"]
    assert repo.syncd("init")["updated"] == [".syncd/schemas/path.schema.json"]


def test_a_schema_of_a_newer_release_is_kept(repo):
    write_schema_of_release(repo, "99.0.0")
    assert repo.syncd("init")["updated"] == []
    assert "newer" in check_schemas(repo)["message"]


class Task:
    """The task that `init` writes, run and read as VS Code does."""

    def __init__(self, repo):
        (task,) = json.loads((repo.path / ".vscode/tasks.json").read_text())["tasks"]
        self.pattern = task["problemMatcher"]["pattern"]
        self.background = task["problemMatcher"]["background"]
        self.process = repo.spawn(*task["args"], stderr=subprocess.STDOUT)

    def comes_to_show(self, *expected):
        """Read rounds of output until one has these findings. A save may take more than one."""
        groups = [self.pattern[name] for name in ("file", "line", "code")]
        for line in self.process.stdout:
            finding = re.match(self.pattern["regexp"], line)
            if re.match(self.background["beginsPattern"], line):
                shown = []
            elif finding:
                shown.append(finding.group(*groups))
            elif re.match(self.background["endsPattern"], line) and shown == list(expected):
                return True
        return False


@pytest.fixture
def task(bare_repo):
    """A running task, which has shown its first finding: a path's directive is missing."""
    bare_repo.syncd("init")
    bare_repo.git("config", "core.excludesFile", ".git/mine")
    task = Task(bare_repo)
    signal.signal(signal.SIGALRM, lambda *_: task.process.kill())
    signal.alarm(90)
    try:
        assert task.comes_to_show()
        bare_repo.write({"paths/new/p.yaml": "steps:\n  - a\n"})
        assert task.comes_to_show(MISSING_DIRECTIVE)
        yield task
    finally:
        signal.alarm(0)
        task.process.kill()
        task.process.wait()


def test_the_task_follows_a_save_by_renaming_then_the_file_that_it_names(bare_repo, task):
    directive = "description: A\nrequires_state: x\ninstructions_file: docs/deep/a.md\n"
    bare_repo.write({"directives/.a.tmp": directive})
    (bare_repo.path / "directives/.a.tmp").rename(bare_repo.path / "directives/a.yaml")
    assert task.comes_to_show(("directives/a.yaml", "3", "unknown-reference"))
    bare_repo.write({"docs/deep/a.md": "Text"})
    assert task.comes_to_show(("paths/new/p.yaml", "2", "unmet-requirement"))


def test_the_task_follows_what_git_ignores(bare_repo, task):
    ignore_files = [".gitignore", "paths/.gitignore", "paths/new/.gitignore"]
    for file in [*ignore_files, ".git/info/exclude", ".git/mine"]:
        bare_repo.write({file: "p.yaml\n"})
        assert task.comes_to_show(), file
        bare_repo.write({file: None})
        assert task.comes_to_show(MISSING_DIRECTIVE), file


def test_the_task_follows_a_deletion(bare_repo, task):
    bare_repo.write({"paths/new/p.yaml": None})
    assert task.comes_to_show()


def test_the_task_ends_quietly_when_interrupted(task):
    task.process.send_signal(signal.SIGINT)
    assert "Traceback" not in task.process.communicate()[0]

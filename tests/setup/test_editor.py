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


@pytest.fixture
def editor(bare_repo, needs):
    program = needs("yaml-language-server")
    bare_repo.write(
        {".syncd.yaml": "format: 1\nignore: [paths/openapi]\n", "api/paths/pets.yaml": "get: {}\n"}
    )
    bare_repo.syncd("init", "--starter")
    editor = Editor(program, bare_repo.path)
    yield editor
    editor.close()


def test_the_language_server_completes_explains_and_flags_keys(editor):
    def completions(name, line, character):
        return {item["label"] for item in editor.at("completion", name, line, character)["items"]}

    (typo,) = editor.open("directives/deep/a.yml", "description: A\ninstrucions: x\n")
    assert "instrucions" in typo
    editor.open("directives/b.yaml", "description: B\nrequ\n")
    assert "requires_state" in completions("directives/b.yaml", 1, 4)
    editor.open("paths/p.yaml", "steps:\n  - directive: a\n    next\n")
    assert "next_on_failure" in completions("paths/p.yaml", 2, 8)
    editor.open("paths/q.yaml", "applies_when:\n  tasks.open:\n    g\nsteps: [a]\n")
    assert "gt" in completions("paths/q.yaml", 2, 5)
    assert editor.open("paths/r.yaml", "steps:\n  - directive: a\n    waits_for: go\n") == []
    assert "waits here" in editor.at("hover", "paths/r.yaml", 2, 6)["contents"]["value"]
    assert "formt" in "".join(editor.open(".syncd.yaml", "formt: 1\n"))


def test_the_language_server_gives_each_file_its_own_schema_and_no_other(editor):
    assert editor.open("directives/helpers/h.yaml", "description: H\nreturn_type: boolean\n") == []
    assert editor.open("directives/helpers/i.yaml", "description: I\nlevel: 1\n") != []
    assert editor.open("directives/d.yaml", "description: D\nreturn_type: boolean\n") != []
    assert editor.open("paths/openapi/users.yaml", "get: {}\n") == []
    assert editor.open("api/paths/users.yaml", "get: {}\n") == []
    for file in [*editor.folder.glob("paths/*.yaml"), *editor.folder.glob("directives/*/*.yaml")][
        :12
    ]:
        assert editor.open(file.relative_to(editor.folder), file.read_text()) == [], file


def test_check_jsonschema_accepts_the_starter_library_and_rejects_a_typo(bare_repo):
    def verdict(kind, pattern):
        files = list(bare_repo.path.glob(pattern))
        command = ["check-jsonschema", "--schemafile", f".syncd/schemas/{kind}.schema.json", *files]
        return subprocess.run(command, cwd=bare_repo.path, capture_output=True).returncode

    bare_repo.syncd("init", "--starter")
    kinds = {"directive": "directives/**/*.yaml", "path": "paths/*.yaml", "config": ".syncd.yaml"}
    assert [verdict(*pair) for pair in kinds.items()] == [0, 0, 0]
    assert bare_repo.diagnostics() == []
    bare_repo.write({"paths/typo.yaml": "steps: [{directive: a, waits_for: {n: {gte: 1}}}]\n"})
    assert verdict("path", "paths/*.yaml") == 1


@pytest.mark.parametrize(
    "save", [str.encode, lambda text: codecs.BOM_UTF8 + text.replace("\n", "\r\n").encode()]
)
def test_settings_that_are_there_keep_every_byte(bare_repo, save):
    file = bare_repo.path / ".vscode/settings.json"
    bare_repo.write(
        {
            ".vscode/settings.json": save(THEIRS),
            ".vscode/tasks.json": '{"tasks": [{"label": "build"}]}',
        }
    )
    assert bare_repo.syncd("init")["updated"] == [".vscode/settings.json", ".vscode/tasks.json"]
    remaining = iter(file.read_bytes())
    assert all(byte in remaining for byte in save(THEIRS))
    assert file.read_bytes().count(b"\r") in (0, file.read_bytes().count(b"\n"))
    assert len(Jsonc(file.read_text("utf-8-sig")).get("yaml.schemas")) == 6
    tasks = json.loads((bare_repo.path / ".vscode/tasks.json").read_text())["tasks"]
    assert [task["label"] for task in tasks] == ["build", "syncd: check"]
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


@pytest.mark.parametrize("text", [None, "{", THEIRS, '{"yaml.schemas": null}'])
def test_doctor_says_when_the_settings_do_not_point_at_the_schemas(repo, text):
    def schemas():
        return next(
            (one["status"], one["message"])
            for one in repo.syncd("doctor")
            if one["name"] == "schemas"
        )

    repo.syncd("init")
    assert schemas() == ("ok", ".syncd/schemas is current")
    repo.write({".vscode/settings.json": text})
    status, message = schemas()
    assert (status, "settings.json does not point at it" in message) == ("ok", True)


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


def test_doctor_notices_schemas_of_another_release(repo):
    def schemas():
        return next(one["message"] for one in repo.syncd("doctor") if one["name"] == "schemas")

    repo.syncd("init")
    assert "current" in schemas()
    repo.write({".syncd/schemas/path.schema.json": {"$comment": "syncd 0.0.1", "type": "object"}})
    assert "older" in schemas()
    assert repo.syncd("init")["updated"] == [".syncd/schemas/path.schema.json"]
    repo.write({".syncd/schemas/path.schema.json": {"$comment": "syncd 99.0.0", "type": "object"}})
    assert (repo.syncd("init")["updated"], "newer" in schemas()) == ([], True)


def test_the_task_shows_findings_as_files_are_saved(bare_repo):
    bare_repo.syncd("init")
    bare_repo.git("config", "core.excludesFile", ".git/mine")
    (task,) = json.loads((bare_repo.path / ".vscode/tasks.json").read_text())["tasks"]
    matcher = task["problemMatcher"]
    watcher = bare_repo.spawn(*task["args"], stderr=subprocess.STDOUT)

    def until(expected):
        """Reads rounds of output as VS Code does. A save may take more than one."""
        for line in watcher.stdout:
            if re.match(matcher["background"]["beginsPattern"], line):
                shown = []
            elif found := re.match(matcher["pattern"]["regexp"], line):
                shown.append(
                    found.group(*(matcher["pattern"][name] for name in ("file", "line", "code")))
                )
            elif re.match(matcher["background"]["endsPattern"], line) and shown == expected:
                return True
        return False

    signal.signal(signal.SIGALRM, lambda *_: watcher.kill())
    signal.alarm(90)
    try:
        assert until([])
        bare_repo.write({"paths/new/p.yaml": "steps:\n  - a\n"})
        assert until([("paths/new/p.yaml", "2", "unknown-reference")])
        bare_repo.write(
            {
                "directives/.a.tmp": "description: A\nrequires_state: x\ninstructions_file: docs/deep/a.md\n"
            }
        )
        (bare_repo.path / "directives/.a.tmp").rename(bare_repo.path / "directives/a.yaml")
        assert until([("directives/a.yaml", "3", "unknown-reference")])
        bare_repo.write({"docs/deep/a.md": "Text"})
        assert until([("paths/new/p.yaml", "2", "unmet-requirement")])
        for file in (
            ".gitignore",
            "paths/.gitignore",
            "paths/new/.gitignore",
            ".git/info/exclude",
            ".git/mine",
        ):
            bare_repo.write({file: "p.yaml\n"})
            assert until([]), file
            bare_repo.write({file: None})
            assert until([("paths/new/p.yaml", "2", "unmet-requirement")]), file
        bare_repo.write({"paths/new/p.yaml": None})
        assert until([])
        watcher.send_signal(signal.SIGINT)
        assert "Traceback" not in watcher.communicate()[0]
    finally:
        signal.alarm(0)
        watcher.kill()

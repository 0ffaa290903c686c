"""`syncd import promptfoo`."""

import pytest

from syncd.core.formats.yaml.read import read_yaml
from tests.evals.suites import statuses
from tests.exchange.promptfoo.samples import CONFIG, VERDICTS

HELLO = {"type": "contains", "value": "Hello"}
PLAIN = {"prompts": ["Hello {{who}}"], "providers": ["echo"]}
TEST = {"vars": {"who": "you"}, "assert": [HELLO]}


@pytest.fixture
def bring(importer, monkeypatch):
    """Import a configuration as the suite `s`. Files that it names are saved beside it."""
    monkeypatch.setenv("SYNCD_TRUST", "all")

    def run(files=None, code=0, **config):
        for name, text in (files or {}).items():
            importer.save(name, text.encode())
        file = importer.save("s.json", PLAIN | {"tests": [TEST]} | config)
        result = importer.repo.syncd("import", "promptfoo", file, code=code)
        if result["written"]:
            assert [
                item for item in importer.repo.diagnostics() if item["severity"] == "error"
            ] == []
        return result

    return run


def evaluate(importer):
    return statuses(importer.repo.syncd("eval", "s")["suites"][0])


def read_models(importer):
    return read_yaml((importer.repo.path / ".syncd.yaml").read_text())[0]["models"]


def list_records(result):
    return [problem["record"] for problem in result["problems"]]


def test_verdicts_are_promptfoos(bring, importer):
    bring(**CONFIG)
    found = evaluate(importer)
    verdicts = [
        (*row[:2], found[str(number)] == "passed") for number, row in enumerate(VERDICTS, 1)
    ]
    assert verdicts == VERDICTS


def test_default_assertions_are_written_once(bring, importer):
    bring(defaultTest={"vars": {"who": "all"}, "assert": [HELLO]}, tests=[{}, {"vars": {"who": 1}}])
    assert importer.read("s") == {
        "subject": {"model": "echo"},
        "prompt": "Hello {{who}}",
        "assertions": [{"contains": "Hello"}],
        "cases": [{"id": "1", "vars": {"who": "all"}}, {"id": "2", "vars": {"who": "1"}}],
    }


@pytest.mark.parametrize(
    "lossy",
    [
        {"assert": [HELLO, {"type": "javascript", "value": "true"}]},
        {"assert": [HELLO, {"type": "not-similar", "value": "x"}]},
        {"assert": [HELLO | {"transform": "output.trim()"}]},
        {"assert": [HELLO, {"type": "regex", "value": "("}]},
        {"assert": [HELLO, {"$ref": "#/nowhere"}]},
        {"assert": [HELLO, {"type": "not-contains", "value": "{{ who | upper }}"}]},
        {"options": {"transform": "output.trim()"}},
    ],
)
def test_a_test_that_loses_something_cannot_pass(bring, importer, lossy):
    assert list_records(bring(tests=[TEST | lossy, TEST], code=1)) == ["test 1"]
    assert evaluate(importer) == {"1": "failed", "2": "passed"}


def test_lists_of_vars_make_a_case_for_each_combination(bring, importer):
    bring(tests=[TEST | {"vars": {"who": ["a", "b"], "n": ["1", "2"]}}])
    values = ["".join(case["vars"].values()) for case in importer.read("s")["cases"]]
    assert values == ["a1", "a2", "b1", "b2"]


def test_vars_that_double_each_other_cost_only_their_test(bring):
    doubling = {f"v{number + 1}": f"{{{{v{number}}}}}" * 2 for number in range(24)}
    result = bring(tests=[TEST, {"vars": {"v0": "ha"} | doubling}], code=1)
    assert list_records(result) == ["test 2"]
    assert result["counts"]["cases"] == 1


def test_a_csv_gives_vars_and_expectations(bring, importer):
    table = '\ufeffwho,__expected1,__expected2\r\n"you, all",not-contains: x,"note: hi"\r\n'
    bring({"t.csv": table}, tests="file://t.csv")
    assertions = [{"not": {"contains": "x"}}, {"equals": "note: hi"}]
    expected = {"id": "1", "vars": {"who": "you, all"}, "assertions": assertions}
    assert importer.read("s")["cases"] == [expected]


def test_tests_and_vars_are_read_from_files(bring, importer):
    files = {"t/a.yaml": "- vars: {who: 'file://who.txt'}\n", "who.txt": "the team\n"}
    bring(files, tests=["file://t/*.yaml"])
    assert importer.read("s")["cases"][0]["vars"] == {"who": "the team"}


def test_a_file_of_vars_is_found_from_its_tests_folder(bring, importer):
    bring({"t/a.yaml": "- vars: v.yml\n", "t/v.yml": "who: you\n"}, tests="t/a.yaml")
    assert importer.read("s")["cases"][0]["vars"] == {"who": "you"}


def test_each_prompt_is_a_suite(bring, importer):
    bring({"p.txt": "One {{who}}\n---\nTwo {{who}}\n"}, prompts=["file://p.txt"])
    assert [importer.read(name)["prompt"] for name in ("s-1", "s-2")] == [
        "One {{who}}",
        "Two {{who}}",
    ]


def test_a_system_message_becomes_a_directive(bring, importer):
    chat = "- {role: system, content: Be brief.}\n- {role: user, content: 'Hi {{who}}'}\n"
    bring({"chat.yaml": chat}, prompts=["file://chat.yaml"])
    assert "Be brief." in (importer.repo.path / "directives/s.yaml").read_text()


def test_each_provider_is_a_model(bring, importer):
    config = {"temperature": 0, "top_p": 0.5, "apiKey": "not-to-be-copied"}
    bring(providers=["openai:chat:big", {"id": "anthropic:small", "config": config}])
    small = {"api": "anthropic", "model": "small", "temperature": 0, "parameters": {"top_p": 0.5}}
    assert read_models(importer) == {"big": {"api": "openai", "model": "big"}, "small": small}


def test_a_model_that_is_there_keeps_its_name(bring, importer):
    importer.repo.write({".syncd.yaml": "format: 1\nmodels:\n  echo: {command: [rev]}  # Ours\n"})
    bring()
    assert read_models(importer) == {"echo": {"command": ["rev"]}, "echo-2": {"command": ["cat"]}}


@pytest.mark.parametrize(
    ("config", "record"),
    [
        ({"prompts": ["Hello", "{% if who %}Hi{% endif %}"]}, "prompt 2"),
        ({"prompts": ["Hello", "file://make.py:prompt"]}, "prompt 2"),
        ({"providers": ["echo", "python:own.py"]}, "provider 2"),
        ({"providers": [{"id": "openai:big", "config": {"temperature": "hot"}}]}, "provider 1"),
        ({"tests": [TEST, "file://absent.csv"]}, "tests"),
        ({"tests": [TEST, {"vars": 3}]}, "test 2"),
        ({"tests": [TEST, TEST | {"providerOutput": "Hello"}]}, "test 2"),
        ({"scenarios": [{"tests": [TEST]}]}, "scenarios"),
    ],
)
def test_what_cannot_be_converted_is_named_beside_the_rest(bring, config, record):
    result = bring(code=1, **config)
    assert (list_records(result), result["counts"]["cases"]) == ([record], 1)


def test_settings_with_no_effect_are_named(bring):
    result = bring(sharing=True, tests=[TEST | {"assert": [HELLO | {"metric": "tone"}]}])
    assert {item["field"] for item in result["unread"]} == {"sharing", "assert.metric"}


@pytest.mark.parametrize("name", [".env", "../outside.txt"])
def test_a_private_file_is_not_copied_in(bring, name):
    tests = [TEST, {"vars": {"who": f"file://{name}"}}]
    assert list_records(bring({name: "private"}, tests=tests, code=1)) == ["test 2"]


def test_importing_again_changes_nothing(bring):
    bring()
    result = bring()
    assert (result["written"], result["unchanged"]) == ([], ["evals/s.yaml"])


def test_bad_yaml_is_named_with_its_line(importer):
    file = importer.save("promptfooconfig.yaml", b"prompts: [a]\nprompts: [b]\n")
    [problem] = importer.repo.syncd("import", "promptfoo", file.parent, code=1)["problems"]
    assert "line 2" in problem["message"]


def test_it_says_that_calls_of_tools_are_not_output(bring):
    tools = [{"type": "function", "function": {"name": "weather"}}]
    result = bring(providers=[{"id": "openai:gpt-4o", "config": {"tools": tools}}])
    assert [item["field"] for item in result["unread"]] == ["calls of providers.config.tools"]

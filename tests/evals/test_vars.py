"""A case's vars, and what a suite gives all its cases."""

import json

import pytest

from tests.evals.suites import evaluate, python, stale, statuses, verdicts

CAT = {"command": ["cat"]}


def suite(*cases, **more):
    document = {"subject": CAT, **more}
    if cases:
        document["cases"] = [{"id": f"c{number}"} | case for number, case in enumerate(cases, 1)]
    return {"evals/s.yaml": document}


def table(text, **more):
    return suite(cases_file="rows.csv", **more) | {"rows.csv": text}


def load_cases(repo, files):
    repo.commit(files)
    rows = repo.syncd("sql", "select prompt, assertions from evals order by case_id")
    return [(row["prompt"], json.loads(row["assertions"])) for row in rows]


def list_findings(repo, files):
    repo.write(files)
    return [(found["code"], found["line"]) for found in repo.diagnostics()]


def list_codes(repo, files):
    return [code for code, _ in list_findings(repo, files)]


def test_vars_fill_the_prompt_and_the_assertions(repo):
    case = {"prompt": "Hi {{ who }}", "vars": {"who": "you"}, "assertions": ["Greets {{who}}"]}
    assert load_cases(repo, suite(case)) == [("Hi you", ["Greets you"])]


def test_a_value_is_not_filled_again(repo):
    case = {"prompt": "{{a}} {{b}}", "vars": {"a": "{{b}}", "b": "${c}"}, "assertions": ["Good"]}
    assert load_cases(repo, suite(case)) == [("{{b}} ${c}", ["Good"])]
    assert repo.diagnostics() == []


def test_a_number_keeps_its_spelling(repo):
    text = "subject: {command: [cat]}\nprompt: v{{n}}\ncases: [{id: a, vars: {n: 1.10}}]\n"
    assert load_cases(repo, {"evals/s.yaml": text}) == [("v1.10", [])]


def test_a_case_gets_the_suites_assertions_after_its_own(repo):
    files = suite({"assertions": ["Own"]}, {"prompt": "q"}, prompt="p", assertions=["All"])
    assert load_cases(repo, files) == [("p", ["Own", "All"]), ("q", ["All"])]


@pytest.mark.parametrize(
    ("assertion", "prompt", "passes"),
    [
        ({"regex": "^{{v}}$"}, "1.5(*", True),
        ({"regex": "^{{v}}$"}, "125(*", False),
        ({"regex": "^a{{v}}?$"}, "a", True),
        ({"not": {"regex": "{{v}}"}}, "125", True),
        ({"json_schema": {"pattern": "^{{v}}$"}}, '"125(*"', False),
        ({"json_schema": {"const": "{{v}}"}}, '"1.5(*"', True),
    ],
)
def test_a_value_is_text_in_a_pattern(repo, assertion, prompt, passes):
    repo.commit(suite({"prompt": prompt, "vars": {"v": "1.5(*"}, "assertions": [assertion]}))
    assert verdicts(evaluate(repo)) == [passes]


def test_a_value_is_no_wildcard_in_a_files_name(repo):
    case = {"prompt": "p", "vars": {"v": "*"}, "assertions": [{"file_exists": "{{v}}"}]}
    repo.commit(suite(case, subject={"command": ["touch", "made"]}))
    assert verdicts(evaluate(repo)) == [False]


def test_a_command_gets_each_rows_value(repo):
    check = {"command": python("import sys; sys.exit(sys.argv[1] != '$a; b')", "${{v}}")}
    repo.commit(table("id,v\nyes,a; b\nno,c\n", prompt="p", assertions=[check]))
    assert statuses(evaluate(repo)) == {"yes": "passed", "no": "failed"}


def test_a_value_never_becomes_a_commands_code(repo):
    check = {"command": ["sh", "-c", "echo {{v}}"]}
    repo.commit(table("id,v\na,x; exit 0\n", prompt="p", assertions=[check]))
    assert statuses(evaluate(repo, code=1)) == {"a": "error"}


def test_a_new_row_needs_no_new_approval(repo, monkeypatch):
    monkeypatch.delenv("SYNCD_TRUST")
    repo.commit(table("v\none\n", prompt="p", assertions=[{"command": ["echo", "{{v}}"]}]))
    repo.syncd("trust", "--yes")
    repo.commit({"rows.csv": "v\none\ntwo\n"})
    assert statuses(evaluate(repo)) == {"1": "passed", "2": "passed"}


def test_a_column_is_a_var_under_any_spelling(repo):
    files = table("User Name,question\nyou,Why?\n", prompt="{{userName}}: {{question}}")
    assert load_cases(repo, files) == [("you: Why?", [])]


def test_a_column_that_is_a_var_is_no_assertion(repo):
    files = table("text,contains\nHi,x\n", prompt="{{text}} {{contains}}", assertions=["Good"])
    assert load_cases(repo, files) == [("Hi x", ["Good"])]


def test_a_column_can_be_the_prompt_and_a_var(repo):
    files = table("question,answer\nWhy?,So\n", assertions=["Answers {{question}} {{answer}}"])
    assert load_cases(repo, files) == [("Why?", ["Answers Why? So"])]


def test_a_column_that_nothing_uses_gets_a_warning(repo):
    files = table("text,keywords\nHi,x\n", prompt="{{text}}", assertions=["Good"])
    assert list_codes(repo, files) == ["not-read"]


def test_columns_fill_nothing_where_the_suite_shares_nothing(repo):
    files = table("prompt,who,assertions\nHi {{who}},you,Good\n")
    assert load_cases(repo, files) == [("Hi {{who}}", ["Good"])]


@pytest.mark.parametrize("field", [{"vars": ["a"]}, {"vars": {"a": [1]}}, {"turns": 3}])
def test_a_field_of_another_shape_stays_metadata(repo, field):
    rows = json.dumps([{"prompt": "p", "assertions": ["Good"], **field}])
    assert list_codes(repo, suite(cases_file="c.json") | {"c.json": rows}) == ["not-read"]


def test_an_undeclared_name_gets_one_warning_for_all_rows(repo):
    files = table("text\na\nb\n", prompt="{{text}} `{{txet}}`", assertions=["Good"])
    assert list_findings(repo, files) == [("unfilled-placeholder", 2)]


def test_a_fault_in_the_suites_assertion_is_told_once(repo):
    files = suite({}, {}, prompt="p", assertions=[{"regex": "("}])
    assert list_codes(repo, files) == ["schema"]


def test_a_prompt_that_comes_out_empty_is_an_error_at_its_row(repo):
    files = table("id,text\na,Hi\nb,\n", prompt="{{text}}", assertions=["Good"])
    assert list_findings(repo, files) == [("schema", 3)]


def test_an_assertion_that_comes_out_empty_gets_a_warning(repo):
    files = table("id,word\na,\n", prompt="p", assertions=[{"contains": "{{word}}"}])
    assert list_codes(repo, files) == ["likely-mistake"]


def test_moving_text_into_a_var_makes_nothing_stale(repo):
    repo.commit(suite({"prompt": "Hi you", "assertions": [{"contains": "you"}]}))
    evaluate(repo)
    shared = {"prompt": "Hi {{who}}", "assertions": [{"contains": "{{who}}"}]}
    repo.commit(suite({"vars": {"who": "you"}}, **shared))
    assert stale(repo) == {}


def test_a_changed_cell_makes_only_its_case_stale(repo):
    repo.commit(table("id,v\na,1\nb,2\n", prompt="{{v}}", assertions=[{"regex": "."}]))
    evaluate(repo)
    repo.commit({"rows.csv": "id,v\na,1\nb,3\n"})
    assert stale(repo) == {"b": ("run", "its prompt changed")}


def test_removing_a_suites_assertion_weakens_its_cases(repo):
    repo.commit(table("v\n1\n", prompt="{{v}}", assertions=["One", "Two"]))
    repo.commit(table("v\n1\n", prompt="{{v}}", assertions=["One"]))
    assert 'case 1: the assertion "Two" is removed' in repo.run("review", "HEAD~").out


def test_a_suites_assertions_do_not_displace_the_expected_output(repo):
    files = suite({"prompt": "Capital?", "expected_output": "Paris"}, assertions=["Is short"])
    [(_, assertions)] = load_cases(repo, files)
    assert assertions == ["The output agrees with this description: Paris", "Is short"]


def test_an_expected_output_that_the_suite_tests_is_not_judged_too(repo):
    files = table("prompt,answer\nCapital?,Paris\n", assertions=[{"contains": "{{answer}}"}])
    assert load_cases(repo, files) == [("Capital?", [{"contains": "Paris"}])]


@pytest.mark.parametrize(
    "schema",
    [{"const": {"pattern": "{{x}}"}}, {"properties": {"const": {"pattern": "^{{x}}$"}}}],
)
def test_only_a_schemas_own_pattern_is_escaped(repo, schema):
    case = {"prompt": '{"pattern": "a.b"}', "vars": {"x": "a.b"}}
    [(_, assertions)] = load_cases(repo, suite(case | {"assertions": [{"json_schema": schema}]}))
    assert ("a.b" in json.dumps(assertions)) == ("const" in schema)

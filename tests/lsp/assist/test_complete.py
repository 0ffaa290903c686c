import pytest

from syncd.lsp.assist.complete import MAX_OFFERS
from syncd.lsp.assist.facts import MAX_FILES

PATH = "paths/new.yaml"
DIRECTIVE = "directives/new.yaml"
SUITE = "evals/new.yaml"
STEPS = "steps:\n  - write\n  - directive: review\n"
KEYS = {"code.written", "review.verdict", "release.day"}
VERDICTS = {"approved", "needs work"}


@pytest.fixture
def offers(ask_at):
    def list_offers(file, marked):
        answer = ask_at("completion", file, marked) or {"items": []}
        return {item["label"]: item for item in answer["items"]}

    return list_offers


@pytest.mark.parametrize(
    ("file", "marked", "expected"),
    [
        (PATH, "escal|", {"escalate_to"}),
        (PATH, "path_type: ma|", {"maintenance"}),
        (PATH, STEPS + "    required: |", {"true", "false"}),
        (PATH, STEPS + "    next_on|\n  - spec\n", {"next_on_success", "next_on_failure"}),
        (PATH, "steps:\n- directive: write\n  max_v|", {"max_visits"}),
        (PATH, "steps: [{directive: write, max_v|", {"max_visits"}),
        (PATH, "steps:\r\n  - directive: |\r\n", {"write", "review", "spec"}),
        (PATH, "steps: [write, rev|]", {"review"}),
        (PATH, "steps:\n  - path: |", {"ship", "new"}),
        (PATH, STEPS + "    next_on_failure: |", {"write", "review", "end"}),
        (PATH, STEPS + "    branches: [{when: a, next: w|\n    id: check", {"write"}),
        (
            PATH,
            "steps:\n- path: ship\n- directive: spec\n  independent_of: [|]",
            {"ship", "ship.write", "ship.check"},
        ),
        (PATH, "contracts:\n- id: a\n- id: b\n- id: c\n  depends_on: [a, |]", {"b"}),
        (PATH, "specification: spec\ncontracts:\n- requirement_ids:\n  - |", {"R1"}),
        (PATH, "applies_when: a and not (rev|", {"review.verdict"}),
        (PATH, "applies_when: review.verdict == |", VERDICTS),
        (PATH, "applies_when: review.verdict not in ['x', |", VERDICTS),
        (PATH, "applies_when: release.day != |", {"monday"}),
        (PATH, "applies_when: code.written == true |", {"and", "or"}),
        (PATH, "applies_when:\n  any:\n    - {review.verdict: |}", VERDICTS),
        (PATH, "applies_when: {review.verdict: {in: [approved, |]}}", {"needs work"}),
        (PATH, "applies_when:\n  code.w|", {"code.written"}),
        (PATH, STEPS + "    acceptance_criteria:\n    - check: {command: [a, '${|", KEYS),
        (PATH, STEPS + "    acceptance_criteria:\n    - check: {command: [a, '$${|", set()),
        (PATH, "description: a note on |", set()),
        (PATH, "steps: # |", set()),
        (DIRECTIVE, "helpers: [not|]", {"notify"}),
        (DIRECTIVE, "helpers:\n- name: notify\n  parameters_mapping: {|}", {"room"}),
        (DIRECTIVE, "invalidates_state: [|]", KEYS),
        (DIRECTIVE, "reports_state:\n  a: co|", {"count"}),
        (DIRECTIVE, "trigger:\n  when: rev|", set()),
        ("directives/helpers/new.yaml", "parameters: [{name: a}]\nrun: {command: ['${|", {"a"}),
        (SUITE, "subject: {model: |}", {"small"}),
        (SUITE, "subject: {path: ship}\nassertions:\n- visits: [|]", {"write", "check"}),
        (SUITE, "subject: {path: ship}\ncases:\n- reports:\n    |", {"write", "check"}),
        (".syncd.yaml", "format: 1\nrequire:\n- paths: [|]", {"ship"}),
        ("other/ci.yaml", "|", set()),
    ],
)
def test_what_belongs_at_the_cursor_is_offered(offers, file, marked, expected):
    assert set(offers(file, marked)) == expected


@pytest.mark.parametrize(
    ("marked", "label", "result"),
    [
        ("desc|", "description", "description: "),
        ("de|sc: a", "description", "description: a"),
        ("applies_when: review.v|", "review.verdict", "applies_when: review.verdict"),
        ("invariant: review.verdict == ap|", "approved", "invariant: review.verdict == 'approved'"),
        (
            "invariant: review.verdict == 'needs w|' or a",
            "needs work",
            "invariant: review.verdict == 'needs work' or a",
        ),
        (
            "invariant: 'review.verdict == |'",
            "approved",
            "invariant: 'review.verdict == \"approved\"'",
        ),
        (
            'steps: [{acceptance_criteria: [{description: "${co|"',
            "code.written",
            'steps: [{acceptance_criteria: [{description: "${code.written}"',
        ),
    ],
)
def test_an_offer_replaces_what_was_typed_of_it(offers, marked, label, result):
    edit = offers(PATH, marked)[label]["textEdit"]
    start, end = (edit["range"][side]["character"] for side in ("start", "end"))
    text = marked.replace("|", "")
    assert text[:start] + edit["newText"] + text[end:] == result


def test_keys_that_are_there_or_cannot_join_them_are_left_out(offers):
    offered = set(offers(PATH, "description: a\n|\nsteps: [write]\n"))
    assert offered & {"description", "steps", "contracts", "invariant"} == {"invariant"}


def test_a_new_item_may_be_a_name_or_a_map(offers):
    assert {"write", "directive"} <= set(offers(PATH, "steps:\n  - |"))


def test_a_key_comes_with_the_schemas_description(offers):
    assert "waits here" in offers(PATH, STEPS + "    wai|")["waits_for"]["documentation"]["value"]


def test_a_directive_comes_with_its_unsaved_description(shop, offers):
    shop.type("directives/write.yaml", "description: Not *saved*.\n")
    documentation = offers(PATH, "steps: [wri|]")["write"]["documentation"]
    assert documentation == {"kind": "plaintext", "value": "Not *saved*."}


def test_a_librarys_directives_are_offered(repo, shop, offers):
    source = type(repo).create(repo.path.parent / "source")
    source.commit({".syncd.yaml": "format: 1\n", "directives/lint.yaml": "description: Lint.\n"})
    repo.syncd("library", "add", str(source.path), "--as", "team")
    shop.type(PATH, "steps: [write]")
    shop.settle()
    assert offers(PATH, "steps: [team.|]")["team.lint"]["documentation"]["value"] == "Lint."


def test_a_long_list_is_cut_with_the_closest_names_first(repo, offers):
    repo.write({f"directives/a_w{n}.yaml": "description: a\n" for n in range(MAX_OFFERS)})
    offered = list(offers(PATH, "escalate_to: w|"))
    assert (offered[0], len(offered)) == ("write", MAX_OFFERS)


def test_a_paths_own_keys_are_offered_among_any_number_of_others(repo, offers):
    other = "description: a\nproduces_state: {{key{}: 1}}\n"
    repo.write({f"directives/a{n}.yaml": other.format(n) for n in range(MAX_FILES + 1)})
    assert "review.verdict" in offers(PATH, STEPS + "    waits_for: |")

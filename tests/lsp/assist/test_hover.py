import pytest
from markdown_it import MarkdownIt

PATH = "paths/new.yaml"


@pytest.fixture
def hover(ask_at):
    def read(file, marked):
        answer = ask_at("hover", file, marked)
        return answer and answer["contents"]["value"]

    return read


@pytest.mark.parametrize(
    ("file", "marked", "expected"),
    [
        (PATH, "steps: [wri|te]", "Write the change."),
        (PATH, "steps:\n- path: |ship\n", "Ship a change."),
        (PATH, "steps:\n- {directive: write, id: a, next_on_failure: a|", "Write the change."),
        (PATH, "steps:\n- waits_f|or: a", "with `syncd state set`"),
        (PATH, "path_t|ype: a", "One of: canonical, error_recovery"),
        (PATH, "contracts:\n- {id: a, description: First.}\n- depends_on: [a|]", "First."),
        (PATH, "invariant: a or review.ver|dict == 'b'", "What the reviewer thinks."),
        (PATH, "invariant: {release.d|ay: monday}", "No definition sets it."),
        ("directives/new.yaml", "helpers: [not|ify]", "Tell the team."),
    ],
)
def test_what_is_under_the_cursor_is_explained(hover, file, marked, expected):
    assert expected in hover(file, marked)


@pytest.mark.parametrize(
    "marked", ["steps: [not|hing]", "descr|ibe: a", "description: wri|te", "invariant: a == 'b|'"]
)
def test_other_text_has_no_hover(hover, marked):
    assert hover(PATH, marked) is None


def test_a_state_key_says_where_it_is_set_and_read(hover):
    assert hover(PATH, "invariant: code.writ|ten").split("\n\n")[2:] == [
        "Set in:",
        "- directives/write.yaml:2",
        "Read in:",
        "- directives/review.yaml:2\n- paths/new.yaml:1",
    ]


def test_a_skills_description_is_found_in_its_file(repo, hover):
    repo.write(
        {
            "directives/pdf.yaml": "skill: skills/pdf\n",
            "skills/pdf/SKILL.md": "---\nname: pdf\ndescription: Fill a form.\n---\nDo it.\n",
        }
    )
    assert "Fill a form." in hover(PATH, "escalate_to: pd|f")


def test_a_step_says_how_often_it_failed(repo, shop):
    repo.syncd("start", "ship")
    repo.syncd("done", "write", "--outcome", "failure")
    repo.syncd("done", "write")
    answer = shop.ask("hover", "paths/ship.yaml", "- wri|te")
    assert "Failed 1 of 2 visits (50%)." in answer["contents"]["value"]


def test_a_skip_counts_as_a_visit_as_it_does_in_the_report(repo, shop):
    repo.commit({"paths/tidy.yaml": "steps: [{directive: write, required: false}]\n"})
    for outcome in ("skip", "failure"):
        repo.syncd("start", "tidy")
        repo.syncd("done", "write", "--outcome", outcome)
    answer = shop.ask("hover", "paths/tidy.yaml", "directive: wri|te")
    assert "Failed 1 of 2 visits (50%)." in answer["contents"]["value"]


def test_a_description_stays_text(shop, hover):
    text = "# ![a](b.png) [c](command:d) <img src=e> *f* `g`"
    shop.type("directives/write.yaml", f"description: '{text}'\n")
    paragraph = hover(PATH, "escalate_to: wri|te").split("\n\n")[1]
    _, inline, _ = MarkdownIt().parse(paragraph)
    assert [(token.type, token.content.replace("\u2060", "")) for token in inline.children] == [
        ("text", text)
    ]

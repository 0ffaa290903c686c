import json
import re
import subprocess

import pytest

NASTY = '"]; <b>&lt; \\N `x` #1; %%{init}%% |'
NASTY_LITERAL = NASTY.replace("\\", "\\\\")  # as a condition spells it


@pytest.fixture
def walking(repo):
    repo.commit(
        {
            "directives/write.yaml": "description: W\n",
            "directives/test.yaml": "description: T\nreports_state: {verdict: string}\n",
            "paths/p.yaml": {
                "description": "Ship it",
                "applies_when": "ready",
                "steps": [
                    "write",
                    {
                        "directive": "test",
                        "branches": [{"when": {"verdict": NASTY}, "next": "graph"}],
                        "next_on_failure": "write",
                        "next_on_success": "end",
                    },
                    {"id": "graph", "directive": "write", "required": False, "waits_for": "go"},
                ],
            },
        }
    )
    repo.syncd("start", "--set", "ready=true", "--project", "demo")
    repo.syncd("done", "write", "--project", "demo")
    return repo


def draw(repo, form):
    return repo.run("graph", "p", "--project", "demo", "--format", form).out


def test_the_terminal_view_shows_every_route_with_the_position(walking):
    assert re.sub("verdict == .* →", "CONDITION →", draw(walking, "text")).splitlines() == [
        "p: Ship it",
        "  applies when ready == true",
        "",
        "✓ write",
        "│",
        "● test  ◀ demo is active here",
        "├─ when CONDITION → graph",
        "├─ fails → write",
        "└─ otherwise → end",
        "",
        "○ graph (write, optional)",
        "│   waits for go == true",
        "│",
        "■ end",
    ]


def test_another_projects_position_is_not_shown(walking):
    assert walking.syncd("graph", "p")["step"] is None


def test_mermaid_shows_a_failure_as_a_dotted_arrow(walking):
    assert 's2 -.->|"fails"| s1' in draw(walking, "mermaid")


def test_mermaid_shows_the_position(walking):
    assert "demo is active here" in draw(walking, "mermaid")


def test_mermaid_labels_hold_no_markup(walking):
    match = re.search(r's2 -->\|"(verdict.*)"\| s3', draw(walking, "mermaid"))
    label = match[1].replace("<br>", " ")
    assert re.fullmatch(r"([\w .,'=()-]|#\d+;)*", label)
    assert NASTY_LITERAL in re.sub(r"#(\d+);", lambda entity: chr(int(entity[1])), label)


def test_graphviz_shows_the_text_as_written(walking, needs):
    command = [needs("dot"), "-Tjson"]
    graphviz = subprocess.run(command, input=draw(walking, "dot"), capture_output=True, text=True)
    assert graphviz.stderr == ""
    graph = json.loads(graphviz.stdout)
    assert len(graph["objects"]) == 5
    assert len(graph["edges"]) == 6
    labels = [
        " ".join(part["text"] for part in edge.get("_ldraw_", ()) if "text" in part)
        for edge in graph["edges"]
    ]
    assert any(NASTY_LITERAL in label for label in labels)


def test_a_description_that_is_cut_says_so(repo):
    repo.commit(
        {
            "directives/a.yaml": "description: A\n",
            "paths/p.yaml": {"description": "One\ntwo\n", "steps": ["a"]},
        }
    )
    assert repo.run("graph", "p").out.startswith("p: One ...\n")


@pytest.mark.parametrize(("form", "escape"), [("text", "\\"), ("mermaid", "#92;"), ("dot", "\\\\")])
def test_a_value_is_drawn_whole_with_its_control_characters_escaped(repo, form, escape):
    path = {
        "applies_when": {"note": "a\nb\tc and a tail that is longer than a label"},
        "steps": ["a"],
    }
    repo.commit({"directives/a.yaml": "description: A\n", "paths/p.yaml": path})
    assert f"'a{escape}nb{escape}tc and a tail that is longer than a label'" in draw(repo, form)


def test_a_named_project_with_no_records_is_warned_of(walking):
    assert "`typo` has no records" in walking.run("graph", "p", "--project", "typo").err


def test_a_known_or_default_project_is_not_warned_of(walking):
    assert walking.run("graph", "p", "--project", "demo").err == ""
    assert walking.run("graph", "p").err == ""

import json
import re
import subprocess

import pytest

NASTY = '"]; <b>&lt; \\N `x` #1; %%{init}%% |'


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
                    }
                    | {"next_on_failure": "write", "next_on_success": "end"},
                    {"id": "graph", "directive": "write", "required": False, "waits_for": "go"},
                ],
            },
        }
    )
    repo.syncd("start", "--set", "ready=true", "--project", "demo")
    repo.syncd("done", "write", "--project", "demo")
    return repo


def drawn(repo, form):
    return repo.run("graph", "p", "--project", "demo", "--format", form).out


def test_the_terminal_view_has_conditions_failures_and_the_position(walking):
    assert re.sub("verdict == .* →", "CONDITION →", drawn(walking, "text")).splitlines() == [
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
    assert walking.syncd("graph", "p")["step"] is None


def test_mermaid_labels_hold_no_markup(walking):
    text = drawn(walking, "mermaid")
    assert 's2 -.->|"fails"| s1' in text
    assert "demo is active here" in text
    label = re.search(r's2 -->\|"(verdict.*)"\| s3', text)[1].replace("<br>", " ")
    assert re.fullmatch(r"([\w .,'=()-]|#\d+;)*", label)
    assert NASTY.replace("\\", "\\\\") in re.sub(
        r"#(\d+);", lambda found: chr(int(found[1])), label
    )


def test_graphviz_reads_the_dot_and_shows_the_text_as_written(walking, needs):
    laid_out = subprocess.run(
        [needs("dot"), "-Tjson"], input=drawn(walking, "dot"), capture_output=True, text=True
    )
    graph = json.loads(laid_out.stdout)
    assert (len(graph["objects"]), len(graph["edges"]), laid_out.stderr) == (5, 6, "")
    shown = [
        " ".join(part["text"] for part in edge.get("_ldraw_", ()) if "text" in part)
        for edge in graph["edges"]
    ]
    assert any(NASTY.replace("\\", "\\\\") in text for text in shown)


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
    assert f"'a{escape}nb{escape}tc and a tail that is longer than a label'" in drawn(repo, form)


def test_a_named_project_with_no_records_is_warned_of(walking):
    assert "`typo` has no records" in walking.run("graph", "p", "--project", "typo").err
    assert walking.run("graph", "p", "--project", "demo").err == walking.run("graph", "p").err == ""

"""A call is drawn as a box round its steps."""

import json
import shutil
import subprocess
from xml.etree import ElementTree

import pytest

OUTER_CALL = {
    "id": "work",
    "path": "middle",
    "branches": [{"when": "again", "next": "plan"}],
    "next_on_failure": "plan",
}


@pytest.fixture
def calling(repo):
    names = ("plan", "red", "ship")
    directives = {f"directives/{name}.yaml": {"description": name} for name in names}
    paths = {
        "paths/loop.yaml": {"invariant": "not halted", "steps": ["red"]},
        "paths/middle.yaml": {"steps": [{"path": "loop"}, "ship"]},
        "paths/p.yaml": {"steps": ["plan", OUTER_CALL]},
    }
    repo.commit(directives | paths)
    repo.syncd("start", "p", "--project", "demo")
    repo.syncd("done", "plan", "--project", "demo")
    return repo


def draw(repo, form):
    return repo.run("graph", "p", "--project", "demo", "--format", form).out


def test_the_terminal_view_nests_boxes(calling):
    assert draw(calling, "text").splitlines() == [
        "p",
        "",
        "✓ plan",
        "│",
        "╔═ work: calls middle",
        "║ ╔═ work.loop: calls loop",
        "║ ║ invariant halted != true",
        "║ ║ ● work.loop.red  ◀ demo is active here",
        "║ ║ │",
        "║ ╚═",
        "║ ○ work.ship",
        "║ ├─ when again == true → plan",
        "║ │",
        "╚═ escalates → plan",
        "■ end",
    ]


def test_every_edge_joins_two_steps(calling):
    edges = calling.syncd("graph", "p")["edges"]
    assert [(edge["source"], edge["target"]) for edge in edges] == [
        ("plan", "work.loop.red"),
        ("work.loop.red", "work.ship"),
        ("work.ship", "plan"),
        ("work.ship", "end"),
    ]


def test_a_call_lists_its_steps_at_any_depth(calling):
    calls = calling.syncd("graph", "p")["calls"]
    assert [(call["id"], call["path"], call["steps"]) for call in calls] == [
        ("work", "middle", ["work.loop.red", "work.ship"]),
        ("work.loop", "loop", ["work.loop.red"]),
    ]


def test_mermaid_nests_subgraphs(calling):
    lines = draw(calling, "mermaid").splitlines()
    words = [line.split("[")[0].strip() for line in lines[3:9]]
    assert words == ["subgraph call1", "subgraph call2", "s2", "end", "s3", "end"]


@pytest.mark.skipif(not shutil.which("dot"), reason="needs Graphviz")
def test_graphviz_reads_each_call_as_a_cluster(calling):
    source = draw(calling, "dot")
    ran = subprocess.run(["dot", "-Tjson"], input=source, capture_output=True, text=True)
    clusters = [item for item in json.loads(ran.stdout)["objects"] if "nodes" in item]
    assert [len(cluster["nodes"]) for cluster in clusters] == [2, 1], ran.stderr


def test_the_report_frames_each_call(calling):
    calling.syncd("report", "--html", calling.path / "report.html")
    page = (calling.path / "report.html").read_text()
    start = page.rindex("<svg", 0, page.index("The steps of p"))
    drawing = ElementTree.fromstring(page[start : page.index("</svg>", start)] + "</svg>")
    outer, inner = (int(frame.get("height")) for frame in drawing.findall("rect"))
    assert outer > inner

"""The judge sees all of a subject's own work, or gives no verdict."""

import pytest

from tests.evals.suites import case, evaluate, python, suite, verdicts

PRELUDE = """
import os, pathlib
def write(name, content=b"x"):
    pathlib.Path(name).parent.mkdir(parents=True, exist_ok=True)
    pathlib.Path(name).write_bytes(content)
write("report.md", b"ANSWER")
"""


def commit_agent(repo, code, **subject):
    judged = case("a", "It has ANSWER", files=["KEEP.md"])
    subject["command"] = python(PRELUDE + code)
    repo.commit({"KEEP.md": "keep"} | suite(judged, subject=subject))


@pytest.mark.parametrize(
    ("code", "shown"),
    [
        ("os.remove('KEEP.md')", "[It removed the file KEEP.md]"),
        ("write('a.txt', 'café'.encode('utf-16'))", "a.txt:\ncafé]"),
        ("write('.github/ci.yml', b'on: push')", "ci.yml:\non: push]"),
        ("os.symlink('report.md', 'latest')", "[It made latest a link to report.md]"),
        ("write('chart.png', bytes(9))", "chart.png, which is not text and is not shown]"),
        ("write('film.mp4', bytes(2**21))", "film.mp4, which is not text and is not shown]"),
        ("write('a.png', bytes(2**20 - 2))", "report.md:\nANSWER]"),
        ("write('notes.png', b'words')", "notes.png:\nwords]"),
        ("for n in range(250): write(f'env/{n}.py')", "report.md:\nANSWER]"),
        (
            "s = os.stat('KEEP.md'); write('KEEP.md', b'lost')\n"
            "os.utime('KEEP.md', ns=(s.st_atime_ns, s.st_mtime_ns))",
            "KEEP.md:\nlost]",
        ),
    ],
)
def test_the_judge_is_shown_what_a_subject_did(repo, server, code, shown):
    commit_agent(repo, code)
    evaluate(repo)
    assert shown in server.asked[0].section("output")


@pytest.mark.parametrize(
    "code",
    [
        "for n in range(1100): write(f'node_modules/{n}.js')",
        "write('env/pyvenv.cfg'); write('env/lib.so', bytes(2**20))",
        "write('__pycache__/a.pyc', bytes(9))",
        "write('.coverage', bytes(9))",
        "write('run.log', b'x' * 2**21)",
        "write('data.db', bytes(9))",
    ],
)
def test_clutter_does_not_keep_the_judge_from_a_verdict(repo, code):
    commit_agent(repo, code, clutter=["*.db"])
    assert verdicts(evaluate(repo)) == [True]


@pytest.mark.parametrize(
    ("code", "file"),
    [
        ("write('data.db', bytes(9))", "data.db"),
        ("os.remove('report.md'); write('chart.png', bytes(9))", "chart.png"),
        ("write('old.txt', 'café'.encode('latin-1'))", "old.txt"),
        ("write('huge.txt', b'x' * 2**21)", "huge.txt"),
        ("write('long.txt', b'x' * 500_000)", "long.txt"),
        ("write('key.txt', ('ghp_' + 'a' * 36).encode('utf-16'))", "key.txt"),
        ("for n in range(1100): write(f'pages/{n:04}.md')", "pages/0999.md"),
    ],
)
def test_work_that_cannot_be_shown_is_an_error_that_names_the_file(repo, code, file):
    commit_agent(repo, code)
    assert file in evaluate(repo, code=1)["runs"][0]["error"]


def test_a_bad_pattern_of_clutter_is_reported(repo):
    commit_agent(repo, "", clutter=["*a" * 14])
    assert "wildcards" in repo.run("check").out


@pytest.mark.parametrize("file", ["audit.log", "logs/audit.log"])
def test_a_by_product_can_be_marked_as_work(repo, server, file):
    commit_agent(repo, f"write('{file}', b'seen')", clutter=[f"!{file}"])
    evaluate(repo)
    assert "audit.log:\nseen]" in server.asked[0].section("output")


def test_a_verdict_names_the_image_that_was_not_shown(repo):
    commit_agent(repo, "write('chart.png', bytes(9))")
    [verdict] = evaluate(repo)["runs"][0]["assertion_results"]
    assert "not shown chart.png" in verdict["evidence"]

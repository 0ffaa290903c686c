"""A review as a comment."""

import re

import pytest
from markdown_it import MarkdownIt

from syncd.review.markdown import render_comment
from tests.evals.suites import case, directive, evaluate, suite
from tests.review.branches import CHANGED_PATH, commit_to_base, leave_measured_main, review

MARKUP = (
    "@team #12 !3 <script>alert(1)</script> [x](http://example.invalid) **b** `c` | a |\n"
    "# H\n/close ``` </details> $x$"
)
LIVE_MARKUP = re.compile(r"<(?:script|a|em|code)\b|<h1>H|<strong>b<|@team|#12|!3|http://")


@pytest.fixture
def repo(repo):
    return leave_measured_main(repo)


def print_comment(repo):
    return repo.run("review", "main", "--format", "markdown").out


def test_what_needs_attention_comes_before_anything_folded(repo):
    repo.commit(CHANGED_PATH)
    comment = print_comment(repo)
    parts = ("Needs attention", "step d is now optional", "<details>")
    places = [comment.index(part) for part in parts]
    assert places == sorted(places)


def test_a_changed_path_is_drawn(repo):
    repo.commit(CHANGED_PATH)
    drawing = r'```mermaid\n.*"d \(optional, changed\)".*"again \(d, new\)"'
    assert re.search(drawing, print_comment(repo), re.DOTALL)


def test_markup_from_any_source_stays_text(repo, server):
    server.answer = lambda _: MARKUP
    name = MARKUP.replace("\n", " ")
    failing = case(name, {"equals": MARKUP + "!"}, prompt=MARKUP)
    repo.commit(directive(MARKUP) | suite(failing, description=MARKUP))
    step = {"directive": "d", "waits_for": {"k": MARKUP}}
    repo.commit({"paths/q.yaml": {"description": MARKUP, "steps": [step]}})
    evaluate(repo)
    repo.syncd("start", "p", "--project", name)
    repo.syncd("stop", "--project", name, "--reason", MARKUP)
    repo.syncd("review", "--commit")

    for markdown in (print_comment(repo), repo.git("show", "HEAD:evals/s.results.md")):
        html = MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(markdown)
        outside_code = re.sub(r"<pre>.*?</pre>|<!--.*?-->", "", html, flags=re.DOTALL)
        assert "&lt;script&gt;alert(1)" in outside_code
        assert LIVE_MARKUP.findall(outside_code) == []
        assert html.count("<details>") == html.count("</details>")
        assert not re.search(r"^/", markdown, re.MULTILINE)


def test_a_huge_change_fits_the_limit_with_its_verdict_first(repo):
    files = [f"directives/n{number}.yaml" for number in range(300)]
    old = {"description": "D", "requires_state": "k", "instructions": "Old\n" * 99}
    new = {"description": "D", "instructions": ("\u65b0" * 300 + "\n") * 99}
    commit_to_base(repo, dict.fromkeys(files, old))
    repo.commit(dict.fromkeys(files, new))
    reply = review(repo)
    for limit in (65_000, 5_000):
        comment = render_comment(reply, limit)
        assert len(comment.encode()) <= limit
        assert "Needs attention\n\n300 definitions changed; 300 checks weakened," in comment[:100]
        assert comment.count("```") % 2 == 0
        assert comment.count("<details>") == comment.count("</details>")

import pytest

from tests.docs.pages import PAGES, name_of, read
from tests.docs.runner import Command, find_examples, matches, run_page

WITH_COMMANDS = {
    name
    for name in map(name_of, PAGES)
    if any(isinstance(example, Command) for example in find_examples(read(name)))
}


@pytest.mark.parametrize("page", sorted({"README.md", "docs/tutorial.md"} | WITH_COMMANDS))
def test_a_page_does_what_it_shows(page, bare_repo):
    assert run_page(read(page), bare_repo) > 0


@pytest.mark.parametrize(
    ("expected", "printed", "verdict"),
    [
        ("a ... c", "a b c", True),
        ("a\n...\nd", "a\nb\nc\nd", True),
        ("a\n...", "a", True),
        ("a   b", "\na b\n\n", True),
        ("a ... c", "a b\nb c", False),
        ("a", "a\nb", False),
        ("", "a", False),
        ("a.c", "abc", False),
        ("iteration 1 (3f9c2a41d0)", "iteration 1 (b044ef1a77)", True),
        ("iteration 1 (3f9c2a41d0)", "iteration 2 (3f9c2a41d0)", False),
        ("at 2030-01-01 09:00 UTC", "at 2031-12-24 21:30 UTC", True),
        ("completed", "escalated", False),
    ],
)
def test_output_is_matched_loosely_only_where_the_page_says(expected, printed, verdict):
    assert matches(expected, printed) is verdict


@pytest.mark.parametrize("block", ["$ echo one\ntwo\n", "$ false\n", "$ true\n[exit 1]\n"])
def test_an_example_that_is_wrong_fails_with_its_line(block, bare_repo):
    with pytest.raises(AssertionError, match="line 3"):
        run_page(f"# Title\n```console\n{block}```\n", bare_repo)


def test_a_python_example_that_is_wrong_fails_with_its_line(bare_repo):
    page = "```pycon\n>>> a = 1\n```\n```pycon\n>>> a\n{}\n```\n"
    assert run_page(page.format(1), bare_repo) == 2
    with pytest.raises(AssertionError, match="line 5"):
        run_page(page.format(2), bare_repo)


def test_a_setup_comment_runs_in_its_place(bare_repo):
    page = "<!-- setup: echo hello > a -->\n```console\n$ cat a\nhello\n```\n"
    assert run_page(page, bare_repo) == 2


def test_named_files_are_written_while_marked_blocks_are_not_run(bare_repo):
    page = (
        "```yaml\n# a/b.yaml\nc: 1\n```\n"
        "```console\n$ tail -n 1 \\\n  a/b.yaml; exit 2\nc: 1\n[exit 2]\n```\n"
        "<!-- not run -->\n```console\n$ false\n```\n"
    )
    assert run_page(page, bare_repo) == 1

"""What holds for every command: exit codes, -C, colour and pipes."""

import json
import os
import pty
import subprocess

import pytest

from tests.repos import SYNCD, Repo


@pytest.mark.parametrize(
    "arguments", [["nxet"], ["next", "--bogus"], ["done"], ["daemon"], ["sql", "selec"], []]
)
def test_wrong_usage_exits_2_with_one_json_value(repo, arguments):
    ran = repo.run(*arguments, "--json")
    assert ran.code == 2
    assert {"code", "message", "hint"} <= json.loads(ran.out)["error"].keys()


def test_outside_a_repository_is_a_fault_with_a_remedy(tmp_path):
    assert "git init" in Repo(tmp_path).refused("next", code=3)["hint"]


def test_a_repository_that_libgit2_cannot_open_is_a_clear_fault(tmp_path):
    repo = Repo.create(tmp_path / "repo")
    repo.git("config", "core.repositoryformatversion", "1")
    repo.git("config", "extensions.unheardof", "true")
    assert repo.refused("next", code=3)["code"] == "unreadable-repository"


def test_repeated_c_options_lead_into_a_subfolder_as_in_git(repo):
    repo.commit({"directives/deep/a.yaml": "description: A\n"})
    shown = repo.syncd("-C", "directives", "show", "a", "-C", "deep")
    assert shown["file"] == "directives/deep/a.yaml"


def test_an_argument_that_is_not_utf8_is_refused(repo):
    assert repo.refused("state", "set", os.fsdecode(b"k=\xff"), code=2)["code"] == "bad-text"


def run_on_terminal(repo, *arguments, **environment):
    ours, theirs = pty.openpty()
    subprocess.run(
        [*SYNCD, *arguments], cwd=repo.path, stdout=theirs, env=os.environ | environment, timeout=60
    )
    text = os.read(ours, 65536).decode()
    os.close(ours)
    os.close(theirs)
    return text


@pytest.fixture
def with_escapes(repo):
    """A repository whose one directive has markup and a terminal's escapes in its description."""
    description = 'description: "[bold]A\\e]0;title\\a"\n'
    repo.commit({"directives/a.yaml": description, "paths/p.yaml": "steps: [a]\n"})
    return repo


@pytest.mark.parametrize("arguments", [["start"], ["list", "directives"]])
def test_a_terminal_gets_colour_but_never_a_files_escapes(with_escapes, arguments):
    text = run_on_terminal(with_escapes, *arguments)
    assert "\x1b[" in text
    assert "[bold]A\\x1b]0;title\\x07" in text


@pytest.mark.parametrize("arguments", [["next"], ["list", "directives"]])
def test_no_color_leaves_out_every_escape(with_escapes, arguments):
    with_escapes.syncd("start")
    assert "\x1b" not in run_on_terminal(with_escapes, *arguments, NO_COLOR="1")


def test_a_closed_pipe_is_no_error_to_print(repo):
    query = (
        "with recursive n(i) as (select 1 union all select i + 1 from n)"
        " select i, hex(zeroblob(50)) from n limit 9000"
    )
    process = repo.spawn("sql", query)
    process.stdout.close()
    assert process.stderr.read() == ""
    assert process.wait() != 0


def test_a_hint_keeps_to_the_project_that_was_named(repo):
    repo.commit({"directives/a.yaml": "description: A\n", "paths/p.yaml": "steps: [a]\n"})
    assert " --project shop`" in repo.refused("done", "a", "--project", "shop")["hint"]


def run_redirected(repo, redirection, *arguments):
    command = ["sh", "-c", f'"$@" {redirection}', "sh", *SYNCD, *arguments]
    return subprocess.run(command, cwd=repo.path, capture_output=True, text=True, timeout=60)


needs_full_device = pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")


@pytest.mark.parametrize(
    ("redirection", "options"),
    [pytest.param(">/dev/full", ["--json"], marks=needs_full_device), (">&-", [])],
)
def test_a_reply_that_cannot_be_written_says_that_the_work_was_recorded(repo, redirection, options):
    ran = run_redirected(repo, redirection, "state", "set", "k=1", *options)
    assert ran.returncode == 3
    assert "error[io-error]: the work was recorded" in ran.stderr
    assert repo.syncd("state")["state"] == {"k": 1}


@pytest.mark.parametrize("arguments", [["state", "--json"], ["state", "--help"]])
def test_a_lost_answer_claims_no_record(repo, arguments):
    ran = run_redirected(repo, ">&-", *arguments)
    assert ran.returncode == 3
    assert "recorded" not in ran.stderr


def test_a_reader_that_goes_away_is_told_that_the_work_was_recorded(repo):
    process = repo.spawn("state", "set", "k=1")
    process.stdout.close()
    assert "the work was recorded" in process.stderr.read()
    assert process.wait() == 141


def test_init_says_where_it_wrote_only_in_a_subfolder(repo):
    repo.write({"apps/web/a": ""})
    options = ("init", "--no-hooks", "--no-editor")
    assert f"top of the repository, {repo.path}," in repo.run("-C", "apps/web", *options).out
    assert "top of the repository" not in repo.run(*options).out

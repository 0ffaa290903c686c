import shlex

import pytest
from hypothesis import given
from hypothesis import strategies as st

from syncd.agents.guard.calls import explain_persons_call, list_plain_calls
from syncd.agents.guard.shell import split_commands
from tests.agents.guard.talk import words
from tests.repos import Repo

MESSAGE = """\"$(cat <<'EOF'
Don't use "--no-verify" (ever)

git commit --no-verify
EOF
)\""""


def is_denied(command):
    return any(map(explain_persons_call, list_plain_calls(command, "/")))


@pytest.mark.parametrize(
    "command",
    [
        "syncd resolve red --accept --reason 'It is fine'",
        "syncd waive --reason x",
        "syncd trust --yes",
        "yes | syncd trust",
        "syncd redact 01abc --reason x",
        "syncd redact --find secret --all --reason x",
        "syncd --json -C src trust",
        "/opt/bin/syncd trust",
        ".venv/bin/python -m syncd trust",
        "uv run syncd trust",
        "timeout 60 git commit --no-verify",
        "A=1 B='two words' env C=3 syncd trust",
        "make && syncd trust 2>&1 | tail",
        "if true; then syncd trust; fi",
        "(cd src; 'syncd' \"trust\")",
        "true # it's a comment\nsyncd \\\n  trust",
        "cat <<EOF\nit's text\nEOF\nsyncd trust",
        "git commit --no-verify -m x",
        "git commit -m x -n",
        "git commit -anm x",
        "git commit --amend --no-veri",
        "git -C src -c user.name=x commit -n",
        "git add -A && /usr/bin/git commit --no-verify",
        f"git commit -m {MESSAGE} --no-verify",
    ],
)
def test_a_plain_call_of_a_persons_command_is_denied(command):
    assert is_denied(command)


@pytest.mark.parametrize(
    "command",
    [
        'echo "syncd trust"',
        "echo syncd trust",
        "echo 'a; syncd trust'",
        "grep -rn 'syncd waive' docs",
        "# syncd trust",
        "cat > notes.md <<EOF\nsyncd trust\nEOF",
        "cat <<-A <<'B'\n\tsyncd trust\n\tA\nsyncd trust\nB",
        "command -v syncd trust",
        "syncd trust --help",
        "syncd --help trust",
        "syncd resolve -h",
        "syncd trust --list",
        "syncd redact --find secret",
        "syncd redact 01abc --dry-run",
        "syncd done red --note 'syncd trust'",
        "syncd find trust",
        "syncd -C trust next",
        "git commit -m 'Explain --no-verify'",
        "git commit -m --no-verify",
        "git commit --message -n",
        "git commit -am -n",
        "git commit -mn",
        "git commit -uno -Snick",
        "git commit -- -n",
        "git commit -n --verify",
        "git commit --no-verify --help",
        "git commit --no-edit --no-verbose",
        "git commit -m x && git log -n 1",
        "git commit -m x > -n",
        "git log --grep commit -n 1",
        f"git commit -m {MESSAGE}",
        "echo 'unclosed; syncd trust",
    ],
)
def test_what_only_looks_like_one_is_allowed(command):
    assert not is_denied(command)


@given(st.lists(st.text(min_size=1), min_size=1))
def test_quoted_words_come_back_as_they_were(arguments):
    assert split_commands(shlex.join(arguments)) == [arguments]


@given(st.lists(st.sampled_from([*"'\"`$\\()<>|&;#\n a", "<<", "$(", "cd", "-C", "git", "syncd"])))
def test_any_text_can_be_read(pieces):
    assert not is_denied("".join(pieces))


def test_a_denial_says_what_to_do_instead(talk):
    assert "Ask the user" in words(talk.shell("syncd trust --yes"))


@pytest.mark.parametrize(
    "command",
    ["git -C ../scratch commit -n", "cd ../scratch && git commit -n", "cd $DIR; git commit -n"],
)
def test_another_repository_is_not_guarded(talk, tmp_path, command):
    Repo.create(tmp_path / "scratch")
    assert talk.shell(command) == {}


def test_a_subshells_folder_ends_with_it(talk):
    assert talk.shell("(cd /; ls) && git commit -n")


def test_a_call_is_guarded_from_outside_the_repository(talk, shop):
    talk.folder = shop.path.parent
    assert talk.shell("git -C repo commit -n")

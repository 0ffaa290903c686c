"""Completion, with Tab pressed in real shells."""

import os
import pty
import select
import subprocess
import sys
from pathlib import Path

import pytest

from tests.repos import PROJECT, SYNCD, Repo, script

FILES = {
    "directives/deep/write.yaml": "description: Write.\n",
    "directives/helpers/count.yaml": "description: Count.\n",
    "paths/publish.yaml": "steps: [write, {directive: write, id: rewrite}]\n",
    "paths/site.yaml": "contracts: [{id: home}]\n",
    "evals/smoke.yaml": "subject: {path: publish}\n",
    "labels.csv": "",
}
# What is typed before Tab, and the line after it.
TABS = {
    "syncd sta\tr\tpu\t": "syncd start publish",
    "syncd done --outcome f\t--note 'a b' rew\t": "syncd done --outcome failure --note a b rewrite",
    "syncd check --form\tsa\t": "syncd check --format sarif",
    "syncd check --format=sa\t": "syncd check --format=sarif",
    "syncd claim site/\t": "syncd claim site/home",
    "syncd calibrate lab\t": "syncd calibrate labels.csv",
    "syncd -C absent start pu\t": "syncd -C absent start pu",
}
SHELL_OPTIONS = {"bash": ["--norc", "--noprofile", "-i"], "zsh": ["-f", "-i"]}
# The scripts of the last release, of which users have saved copies. They must never be edited.
RELEASED = Path(__file__).parent / "released"


@pytest.fixture
def filled(repo, tmp_path, monkeypatch):
    repo.write(FILES)
    script(
        tmp_path / "bin/syncd", f'PYTHONPATH="{PROJECT}" exec "{sys.executable}" -P -m syncd "$@"'
    )
    monkeypatch.setenv("PATH", str(tmp_path / "bin"), prepend=os.pathsep)
    return repo


def list_offers(repo, line):
    ran = repo.run("completion", "fish", f"--line={line}")
    assert (ran.code, ran.err) == (0, "")
    offers = [offer.partition("\t")[0] for offer in ran.out.splitlines()]
    return " ".join(offers).removeprefix("words").strip()


def type_keys(repo, command, keys):
    """Return all that a terminal shows, until the shell exits."""
    ours, theirs = pty.openpty()
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
    environment = os.environ | {"TERM": "dumb", "INPUTRC": os.devnull}
    with subprocess.Popen(
        command, cwd=repo.path, env=environment, start_new_session=True, **streams
    ) as shell:
        os.close(theirs)
        os.write(ours, keys.encode())
        shown = b""
        try:
            while select.select([ours], [], [], 120)[0]:
                chunk = os.read(ours, 65536)
                if not chunk:
                    break
                shown += chunk
        except OSError:
            pass  # This is how Linux says that the other end has closed.
        finally:
            shell.kill()
            os.close(ours)
    return shown.decode()


def complete_lines(repo, program, setup, lines):
    """Type `lines` in bash or zsh, and return each as it was when Enter was pressed."""
    log = repo.path.parent / "log"
    # The function takes the finished line. The script goes round it, with `command`.
    keys = [setup, f'syncd() {{ echo "syncd $*" >> "{log}"; }}', *lines, "exit"]
    command = [program, *SHELL_OPTIONS[Path(program).name]]
    shown = type_keys(repo, command, "".join(f"{line}\n" for line in keys))
    assert "error" not in shown.lower()
    return log.read_text().splitlines()


def ask_fish(repo, program, setup, lines):
    """Return what fish offers for `lines`, with the description of each."""
    commands = [setup, *(f"complete -C '{line}'" for line in lines)]
    process = subprocess.run(
        [program, "--no-config", "-c", "\n".join(commands)],
        cwd=repo.path,
        capture_output=True,
        text=True,
    )
    assert process.stderr == ""
    return [line.partition("\t")[::2] for line in process.stdout.splitlines()]


@pytest.mark.parametrize("shell", SHELL_OPTIONS)
def test_tab_completes_the_line(filled, needs, shell):
    setup = f'eval "$(syncd completion {shell})"'
    assert complete_lines(filled, needs(shell), setup, TABS) == list(TABS.values())


def test_fish_completes_the_line(filled, needs):
    lines = (
        "syncd start pu",
        "syncd doc",
        "syncd check --format=sa",
        "syncd calibrate lab",
        "syncd -C absent start ",
    )
    offers = ask_fish(filled, needs("fish"), "syncd completion fish | source", lines)
    assert [word for word, _ in offers] == ["publish", "doctor", "--format=sarif", "labels.csv"]
    assert dict(offers)["doctor"].startswith("Check the set-up")


@pytest.mark.parametrize("shell", SHELL_OPTIONS)
def test_a_script_saved_from_the_last_release_still_completes(filled, needs, shell):
    setup = f'source "{RELEASED}/syncd.{shell}"'
    lines = complete_lines(filled, needs(shell), setup, ["syncd start pu\t"])
    assert lines == ["syncd start publish"]


def test_a_fish_script_saved_from_the_last_release_still_completes(filled, needs):
    setup = f'source "{RELEASED}/syncd.fish"'
    assert ask_fish(filled, needs("fish"), setup, ["syncd start pu"]) == [("publish", "")]


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("syncd ho", "hooks"),
        ("syncd --json daemon st", "start status stop"),
        ("syncd daemon o", ""),
        ("syncd hooks run --c", ""),
        ("syncd --v", "--version"),
        ("syncd --version ho", "hooks"),
        ("syncd done --json --no", "--note"),
        ("syncd start --project p ", "publish site"),
        ("syncd start publish ", ""),
        ("syncd done ", "rewrite site/home write"),
        ("syncd done --note -", ""),
        ("syncd done -- -", ""),
        ("syncd claim ", "site site/home"),
        ("syncd eval smoke s", "smoke"),
        ("syncd next --from ", "write"),
        ("syncd show ", "count publish site smoke write"),
        ("syncd show 'pub", "publish"),
        ("syncd list s", "suites"),
        ("syncd -C paths start p", "publish"),
        ("syncd -C ", "folders"),
        ("syncd import skill a ", "files"),
        ("syncd nonsense -", ""),
        ("syncd start \\", "publish site"),
    ],
)
def test_what_is_offered(filled, line, expected):
    assert list_offers(filled, line) == expected


def test_steps_inside_a_call_are_offered(filled):
    filled.commit({"paths/outer.yaml": "steps: [{path: publish}]\n"})
    assert list_offers(filled, "syncd done pub") == "publish.rewrite publish.write"


def test_names_follow_the_configuration(repo):
    config = "format: 1\nroot: agent\nignore: [paths/drafts/]\n"
    repo.write(
        {
            ".syncd.yaml": config,
            "agent/paths/a.yaml": "",
            "agent/paths/drafts/b.yaml": "",
            "paths/c.yaml": "",
        }
    )
    assert list_offers(repo, "syncd start ") == "a"


def test_broken_files_or_names_that_a_shell_would_act_on_are_passed_over(filled):
    filled.write(
        {
            ".syncd.yaml": "root: [1]\nignore: ['!', 3]\n",
            "paths/syntax.yaml": "steps: [",
            "paths/binary.yaml": b"\xff\x00\xfe",
            "paths/shapes.yaml": (
                "steps: [[a], {id: {}}, 3, '$(date)', 'a b']\ncontracts: [7, {}]\n"
            ),
            "paths/a;b.yaml": "",
        }
    )
    os.mkfifo(filled.path / "paths/pipe.yaml")
    assert list_offers(filled, "syncd done ") == "rewrite site/home write"
    assert list_offers(filled, "syncd start a") == ""


def test_outside_a_repository_no_name_is_offered(tmp_path):
    assert list_offers(Repo(tmp_path), "syncd start ") == ""


def test_a_tilde_in_the_folder_is_expanded(filled, monkeypatch):
    monkeypatch.setenv("HOME", str(filled.path))
    assert list_offers(filled, "syncd -C ~ start p") == "publish"


def test_completing_writes_nothing(filled):
    def read_times():
        return {file: file.stat().st_mtime_ns for file in filled.path.rglob("*")}

    before = read_times()
    assert filled.run("completion", "bash", "--line=syncd done rew").out == "words\nrite\n"
    assert read_times() == before


def test_completing_loads_nothing_heavy(filled):
    python, *syncd = SYNCD
    command = [python, "-X", "importtime", *syncd, "completion", "bash", "--line=syncd done rew"]
    process = subprocess.run(command, cwd=filled.path, capture_output=True, text=True)
    assert process.stdout == "words\nrite\n"
    assert not {"pygit2", "sqlite3", "jsonschema"} & set(process.stderr.split())

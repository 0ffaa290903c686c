"""Completion, with Tab pressed in real shells."""

import os
import pty
import select
import subprocess
import sys

import pytest

from syncd.cli.commands import completion
from tests.docs.commands import contexts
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
    "syncd done --outcome f\t--note 'a b' rew\t": "syncd done --outcome failure --note 'a b' rewrite",
    "syncd check --form\tsa\t": "syncd check --format sarif",
    "syncd check --format=sa\t": "syncd check --format=sarif",
    "syncd claim site/\t": "syncd claim site/home",
    "syncd calibrate lab\t": "syncd calibrate labels.csv",
    "syncd -C absent start pu\t": "syncd -C absent start pu",
}
SHELLS = {
    "bash": (["--norc", "--noprofile", "-i"], 'eval "$(syncd completion bash)"'),
    "zsh": (["-f", "-i"], 'eval "$(syncd completion zsh)"'),
}


@pytest.fixture
def filled(repo, tmp_path, monkeypatch):
    repo.write(FILES)
    script(
        tmp_path / "bin/syncd", f'PYTHONPATH="{PROJECT}" exec "{sys.executable}" -P -m syncd "$@"'
    )
    monkeypatch.setenv("PATH", str(tmp_path / "bin"), prepend=os.pathsep)
    return repo


def offers(repo, line):
    ran = repo.run("completion", "fish", f"--line={line}")
    assert (ran.code, ran.err) == (0, "")
    return (
        " ".join(offer.partition("\t")[0] for offer in ran.out.splitlines())
        .removeprefix("words")
        .strip()
    )


def typed(repo, command, keys):
    """All that a terminal shows, until the shell exits."""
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
            while select.select([ours], [], [], 120)[0] and (chunk := os.read(ours, 65536)):
                shown += chunk
        except OSError:
            pass  # This is how Linux says that the other end has closed.
        finally:
            shell.kill()
            os.close(ours)
    return shown.decode()


@pytest.mark.parametrize("shell", SHELLS)
def test_tab_completes_the_line(filled, needs, tmp_path, shell):
    options, setup = SHELLS[shell]
    log = tmp_path / "log"
    # The function takes the finished line. The script goes round it, with `command`.
    lines = [setup, f'syncd() {{ echo "syncd $*" >> "{log}"; }}', *TABS, "exit"]
    shown = typed(filled, [needs(shell), *options], "".join(f"{line}\n" for line in lines))
    assert log.read_text().splitlines() == [line.replace("'", "") for line in TABS.values()], shown
    assert "error" not in shown.lower()


def test_fish_gets_names_files_and_descriptions(filled, needs):
    lines = (
        "syncd start pu",
        "syncd doc",
        "syncd check --format=sa",
        "syncd calibrate lab",
        "syncd -C absent start ",
    )
    program = "syncd completion fish | source\n" + "".join(
        f"complete -C '{line}'\n" for line in lines
    )
    done = subprocess.run(
        [needs("fish"), "--no-config", "-c", program],
        cwd=filled.path,
        capture_output=True,
        text=True,
    )
    offered = [line.partition("\t") for line in done.stdout.splitlines()]
    assert ([one[0] for one in offered], done.stderr) == (
        ["publish", "doctor", "--format=sarif", "labels.csv"],
        "",
    )
    assert offered[1][2].startswith("Check the set-up")


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("syncd ho", "hooks"),
        ("syncd --json daemon st", "start status stop"),
        ("syncd daemon o", ""),
        ("syncd hooks run --c", ""),
        ("syncd --v", "--version"),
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
    assert offers(filled, line) == expected


def test_names_follow_the_configured_root_and_what_it_ignores(repo):
    config = "format: 1\nroot: agent\nignore: [paths/drafts/]\n"
    repo.write(
        {
            ".syncd.yaml": config,
            "agent/paths/a.yaml": "",
            "agent/paths/drafts/b.yaml": "",
            "paths/c.yaml": "",
        }
    )
    assert offers(repo, "syncd start ") == "a"


def test_broken_files_and_names_that_a_shell_would_act_on_are_passed_over(filled, tmp_path):
    filled.write(
        {
            ".syncd.yaml": "root: [1]\nignore: ['!', 3]\n",
            "paths/syntax.yaml": "steps: [",
            "paths/binary.yaml": b"\xff\x00\xfe",
            "paths/shapes.yaml": "steps: [[a], {id: {}}, 3, '$(date)', 'a b']\ncontracts: [7, {}]\n",
            "paths/a;b.yaml": "",
        }
    )
    os.mkfifo(filled.path / "paths/pipe.yaml")
    assert offers(filled, "syncd done ") == "rewrite site/home write"
    assert offers(filled, "syncd start a") == offers(Repo(tmp_path), "syncd start ") == ""


def test_completing_writes_nothing_and_loads_nothing_heavy(filled):
    def files():
        return {file: file.stat().st_mtime_ns for file in filled.path.rglob("*")}

    before = files()
    command = [
        SYNCD[0],
        "-X",
        "importtime",
        *SYNCD[1:],
        "completion",
        "bash",
        "--line=syncd done rew",
    ]
    done = subprocess.run(command, cwd=filled.path, capture_output=True, text=True)
    assert (done.stdout, files()) == ("words\nrite\n", before)
    assert not {"pygit2", "sqlite3", "jsonschema"} & set(done.stderr.split())


def test_the_tables_name_parameters_that_exist():
    parameters = {
        f"{context.info_name} {one.name}"
        for context in contexts()
        for one in context.command.params
    }
    assert {*completion._NAMES, *completion._WORDS} <= parameters

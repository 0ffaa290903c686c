"""A gate that reads no text, on more files than it reads ahead."""

import sys

import pytest

from syncd.gates import collect, listing
from syncd.storage.git import work_tree
from syncd.storage.git.disk import Disk
from tests.chains.building import criterion, evaluation

FILES = {f"out/{number:02}.txt": f"line {number}\n" for number in range(12)}


@pytest.fixture(autouse=True)
def small_limits(monkeypatch):
    monkeypatch.setattr(collect, "MOST_FILES_READ", 5)
    monkeypatch.setattr(listing, "_FILES_IN_A_PIECE", 2)


@pytest.fixture
def opened(monkeypatch):
    """The files of out/ that have been read from disk."""
    paths = set()
    load = Disk.load

    def note_and_load(disk, path):
        if path.startswith("out/"):
            paths.add(path)
        return load(disk, path)

    monkeypatch.setattr(Disk, "load", note_and_load)
    return paths


def start(repo, check, **keys):
    step = {"directive": "a", "acceptance_criteria": [criterion("it", check)]} | keys
    repo.commit({"directives/a.yaml": "description: A\n", "paths/p.yaml": {"steps": [step]}})
    repo.syncd("start", "p")


def hand_in(repo, files):
    repo.write(files)
    assert repo.syncd("done", "a")["status"] == "completed"


def expect_input(text):
    return {"command": [sys.executable, "-c", f"import sys; assert sys.stdin.read() == {text}"]}


@pytest.mark.parametrize("keys", [{}, {"deliverables": ["out/**"]}])
def test_file_exists_reads_no_file(repo, opened, keys):
    start(repo, {"file_exists": "out/00.txt"}, **keys)
    hand_in(repo, FILES)
    assert opened == set()


def test_a_command_that_ignores_its_input_costs_no_more_than_a_full_pipe(repo, opened):
    start(repo, {"command": ["sleep", "0.2"]})
    hand_in(repo, dict.fromkeys(FILES, "a line\n" * 100_000))
    assert len(opened) <= 2


def test_a_check_of_text_reads_every_file(repo, opened):
    start(repo, {"contains": "line 11"})
    hand_in(repo, FILES)
    assert opened == FILES.keys()


def test_a_command_that_reads_gets_every_added_line(repo):
    start(repo, expect_input(repr("a line\n") + " * 120_000"))
    hand_in(repo, dict.fromkeys(FILES, "a line\n" * 10_000))


def test_a_command_gets_no_line_of_a_moved_file(repo):
    repo.commit({"old.txt": "moved\n"})
    start(repo, expect_input(repr("".join(FILES.values()))))
    hand_in(repo, FILES | {"old.txt": None, "z.txt": "moved\n"})


def test_a_command_gets_named_files_under_their_headings(repo):
    text = "\n".join(f"=== {path} ===\n{content}" for path, content in FILES.items())
    start(repo, expect_input(repr(text)), deliverables=["out/**"])
    hand_in(repo, FILES)


def test_the_record_has_the_id_of_each_file(repo):
    start(repo, {"command": ["true"]})
    repo.write(FILES)
    name = evaluation(repo.syncd("done", "a"))["id"]
    recorded = repo.syncd("show", f"evaluation:{name}")["definition"]["deliverables"]["files"]
    assert recorded == dict(zip(FILES, repo.git("hash-object", *FILES).split(), strict=True))


def test_a_person_who_must_decide_can_read_what_was_handed_in(repo):
    start(repo, None, acceptance_criteria=[criterion("it", verification_method="manual")])
    repo.write(FILES)
    name = evaluation(repo.syncd("done", "a"))["id"]
    assert "line 11" in repo.syncd("show", f"evaluation:{name}")["content"]


def tamper_then_read(repo, tampering, text, **keys):
    """Start a walk whose first check runs a shell command, and whose second expects a text."""
    checks = [{"command": ["sh", "-c", tampering]}, expect_input(text)]
    criteria = [criterion(f"c{number}", check) for number, check in enumerate(checks)]
    start(repo, None, acceptance_criteria=criteria, **keys)


@pytest.mark.parametrize("tampering", ["echo other > out/11.txt", "rm out/11.txt"])
def test_a_command_gets_a_file_as_it_was_handed_in(repo, tampering):
    tamper_then_read(repo, tampering, repr("".join(FILES.values())))
    hand_in(repo, FILES)


def test_a_changed_file_with_no_copy_draws_a_warning(repo, monkeypatch):
    monkeypatch.setattr(work_tree, "LARGEST_TEXT", 100)
    tamper_then_read(repo, "echo other > z.txt", repr("a line\n") + " * 120_000")
    repo.write(dict.fromkeys(FILES, "a line\n" * 10_000) | {"z.txt": "large\n" * 100})
    assert "lacks the text of z.txt" in repo.syncd("done", "a")["warnings"][0]


def test_a_command_gets_what_a_clean_filter_would_strip(repo):
    repo.git("config", "filter.strip.clean", "sed /secret/d")
    repo.commit({".gitattributes": "z.txt filter=strip\n"})
    start(repo, expect_input(repr("".join(FILES.values()) + "secret\n")))
    hand_in(repo, FILES | {"z.txt": "secret\n"})


@pytest.mark.parametrize("keys", [{}, {"deliverables": ["out/**"]}])
def test_a_file_that_the_input_lacks_draws_a_warning(repo, keys):
    start(repo, {"command": ["cat"]}, **keys)
    repo.write(FILES | {"out/a.zip": b"PK\0\1\xff"})
    assert "lacks the text of out/a.zip" in repo.syncd("done", "a")["warnings"][0]

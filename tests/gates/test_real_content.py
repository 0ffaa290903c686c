"""A gate reads what a file really holds, or else it reaches no verdict and names the file."""

import pytest

from syncd.core.definitions.source import READ_LIMIT
from tests.chains.building import chain, checked, criterion, deliver, evaluation, verify
from tests.repos import Repo
from tests.storage.git.filtered import POINTER, scramble, use_lfs

CLEAN = {"not": {"contains": "DEBUGME"}}
PNG = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR"
ZIP = b"PK\3\4\0\0\x9c"


def start(repo, deliverables=(), check=CLEAN):
    step = {"directive": "a", "acceptance_criteria": [criterion("it", check)]}
    if deliverables:
        step["deliverables"] = deliverables
    repo.commit({"directives/a.yaml": "description: A\n", "paths/p.yaml": {"steps": [step]}})
    repo.syncd("start", "p")


def assert_fails(repo):
    assert evaluation(repo.syncd("done", "a", code=1))["passed"] is False


def assert_passes(repo):
    assert repo.syncd("done", "a")["status"] == "completed"


def assert_unread(repo, file, step="a"):
    error = repo.refused("done", step, code=3)
    assert (error["code"], error["files"]) == ("gate-error", [file])


@pytest.fixture(params=[(), ["f"]], ids=["diff", "named"])
def deliverables(request):
    return request.param


@pytest.mark.parametrize(
    ("attributes", "content"),
    [
        ("f -diff", b"DEBUGME\n"),
        ("f diff=opaque", b"DEBUGME\n"),
        ("", "DEBUGME\n".encode("utf-16")),
        ("", "DEBUGME\n".encode("utf-16-le")),
        ("", b"a\0DEBUGME\n"),
        ("", b"x\n" * 2**20 + b"DEBUGME\n"),
        ("f working-tree-encoding=IBM037", "DEBUGME\n".encode("cp037")),
        ("f ident", b"$Id: DEBUGME $\n"),
        ("f filter=strip", b"$Id$\nDEBUGME\n"),
    ],
    ids=lambda value: repr(value[:20]),
)
def test_a_step_sees_text_that_git_does_not_show(repo, deliverables, attributes, content):
    repo.git("config", "diff.opaque.binary", "true")
    repo.git("config", "filter.strip.clean", "sed /DEBUGME/d")
    repo.git("config", "core.bigFileThreshold", "1k")
    repo.commit({".gitattributes": attributes, "f": "$Id$\n"})
    start(repo, deliverables)
    repo.commit({"f": content})
    assert_fails(repo)


@pytest.mark.parametrize("mark", ["--skip-worktree", "--assume-unchanged"])
def test_a_step_sees_an_edit_that_git_is_told_to_overlook(repo, deliverables, mark):
    repo.commit({"f": "Fine\n"})
    start(repo, deliverables)
    repo.git("update-index", mark, "f")
    repo.write({"f": "DEBUGME\n"})
    assert_fails(repo)


@pytest.mark.parametrize("kind", ["rot13", "lfs"])
def test_a_contract_sees_through_a_filter(repo, deliverables, kind, needs, monkeypatch):
    if kind == "lfs":
        use_lfs(repo, needs, monkeypatch, "f")
    else:
        scramble(repo, "f")
    more = {"deliverables": deliverables} if deliverables else {}
    repo.commit(chain(checked("a", {"contains": "real text"}, **more)))
    deliver(repo, "c/a", {"f": "real text\n"})
    assert verify(repo) == ["passed"]


@pytest.mark.parametrize("encoding", ["utf-16", "latin-1"])
def test_the_old_lines_of_a_file_in_another_encoding_are_not_added(repo, encoding):
    repo.commit({"f": "DEBUGME é\n".encode(encoding)})
    start(repo)
    repo.write({"f": "DEBUGME é\nFine\n".encode(encoding)})
    assert_passes(repo)


def test_text_in_place_of_a_binary_file_is_read(repo):
    repo.commit({"f": ZIP})
    start(repo)
    repo.write({"f": "DEBUGME\n"})
    assert_fails(repo)


@pytest.mark.parametrize(
    "content", [ZIP, POINTER, b"\x1f\x8b\x08", "Дом".encode("utf-16-le") + b"\n\0"]
)
def test_a_file_that_cannot_be_read_is_an_error(repo, deliverables, content):
    start(repo, deliverables)
    repo.write({"f": content})
    assert_unread(repo, "f")


@pytest.mark.parametrize("check", [CLEAN, {"not": {"regex": r"\bDEBUG(ME)?\b"}}])
def test_latin_1_is_searched_for_ascii_with_a_warning(repo, deliverables, check):
    start(repo, deliverables, check)
    repo.write({"f": "café\n".encode("latin-1")})
    ran = repo.run("done", "a")
    assert ran.code == 0
    assert "not UTF-8 in f" in ran.err


def test_ascii_is_found_in_latin_1(repo, deliverables):
    start(repo, deliverables)
    repo.write({"f": "éDEBUGME\n".encode("latin-1")})
    assert_fails(repo)


@pytest.mark.parametrize("check", [{"contains": "café"}, {"regex": r"caf\w"}, {"regex": r"\xe9"}])
def test_latin_1_is_an_error_for_a_check_beyond_ascii(repo, check):
    start(repo, check={"not": check})
    repo.write({"f": "café\n".encode("latin-1")})
    assert_unread(repo, "f")


def test_verifying_does_not_search_latin_1_beyond_ascii(repo):
    repo.commit(chain(checked("a", {"not": {"contains": "café"}})))
    deliver(repo, "c/a", {"f": "Fine\n"})
    repo.commit({"f": "café\n".encode("latin-1")})
    assert verify(repo, code=1) == ["error"]


@pytest.mark.parametrize("patterns", [(), ["src/"]])
def test_untracked_binary_by_products_do_not_block(repo, patterns):
    start(repo, patterns)
    repo.write({"src/a": "Fine\n", "src/.DS_Store": ZIP, "src/.coverage": ZIP})
    assert_passes(repo)


def test_the_help_leaves_out_each_file_that_is_named(repo):
    start(repo)
    repo.write({"a.zip": ZIP, "b.zip": ZIP})
    assert '"!/a.zip", "!/b.zip"' in repo.refused("done", "a", code=3)["hint"]


@pytest.mark.parametrize("pattern", ["src/", "src/**"])
def test_a_folder_does_not_sweep_in_ignored_logs_or_secrets(repo, pattern):
    repo.commit({".gitignore": "*.log\n.env\n", "src/a": "Fine\n"})
    start(repo, [pattern])
    repo.write({"src/run.log": "DEBUGME\n", "src/.env": "DEBUGME\n"})
    assert_passes(repo)


@pytest.mark.parametrize("patterns", [["*.log"], ["kept.log", "out/"]])
def test_an_ignored_log_that_is_asked_for_is_read(repo, patterns):
    repo.commit({".gitignore": "out/\n", "kept.log": "Fine\n"})
    start(repo, patterns)
    repo.write({"out/run.log": "DEBUGME\n"})
    assert_fails(repo)


def test_a_file_that_is_too_large_is_an_error(repo):
    start(repo)
    with open(repo.path / "huge", "wb") as stream:
        stream.truncate(READ_LIMIT + 1)
    assert "huge is too large" in repo.refused("done", "a", code=3)["message"]


def test_an_unread_file_uses_no_retry(repo):
    repo.commit(chain(checked("a", CLEAN), max_retries=0))
    repo.syncd("claim", "c")
    repo.commit({"f": ZIP})
    assert_unread(repo, "f", "c/a")
    repo.commit({"f": "Fine\n"})
    assert repo.syncd("done", "c/a")["contract"]["failures"] == 0


def test_an_image_beside_text_is_named_in_a_warning(repo):
    start(repo)
    repo.write({"logo.png": PNG, "f": "Fine\n"})
    ran = repo.run("done", "a")
    assert ran.code == 0
    assert "only names logo.png" in ran.err


def test_text_under_the_name_of_an_image_is_read(repo):
    start(repo)
    repo.write({"logo.png": "DEBUGME\n"})
    assert_fails(repo)


def test_an_image_alone_cannot_pass_a_check_of_text(repo):
    start(repo, ["logo.png"])
    repo.write({"logo.png": PNG})
    assert_unread(repo, "logo.png")


def test_a_gate_that_reads_no_text_takes_a_binary_file(repo):
    start(repo, check={"file_exists": "f"})
    repo.write({"f": ZIP})
    assert_passes(repo)


def test_a_binary_file_that_is_only_moved_need_not_be_read(repo):
    repo.commit({"f": ZIP})
    start(repo)
    repo.git("mv", "f", "g")
    assert_passes(repo)


def test_exclusions_alone_leave_the_rest_of_the_diff(repo):
    repo.commit({"old": "Old\n"})
    start(repo, ["!/f"], {"equals": "New"})
    repo.write({"f": ZIP, "old": "Old\nNew\n"})
    assert_passes(repo)


def test_a_contract_takes_exclusions_alone_too(repo):
    repo.commit(chain(checked("a", {"equals": "New"}, deliverables=["!*.zip"])))
    deliver(repo, "c/a", {"f.zip": ZIP, "new": "New\n"})
    assert verify(repo) == ["passed"]


def test_a_link_is_read_as_its_file(repo, deliverables):
    repo.commit({"target": "DEBUGME\n"})
    start(repo, deliverables)
    (repo.path / "f").symlink_to("target")
    assert_fails(repo)


def test_a_link_out_of_the_repository_is_an_error(repo, deliverables):
    start(repo, deliverables)
    (repo.path.parent / "outside").write_text("DEBUGME\n")
    (repo.path / "f").symlink_to("../outside")
    assert_unread(repo, "f")


@pytest.mark.parametrize("patterns", [["dist/out.txt"], ["**/*.txt"]])
def test_a_step_reads_a_deliverable_that_git_ignores(repo, patterns):
    repo.commit({".gitignore": "dist/\n", "fine.txt": "Fine\n"})
    start(repo, patterns)
    repo.write({"dist/out.txt": "DEBUGME\n"})
    assert_fails(repo)


def test_ignored_settings_and_build_products_are_no_deliverables(repo, wait):
    repo.commit({".gitignore": ".env\n*.o\n", "src/.env": "DEBUGME\n", "src/a.c": "Fine\n"})
    wait(60)
    start(repo, ["src/**"])
    repo.write({"src/a.o": ZIP})
    assert_passes(repo)


def test_a_contract_says_that_git_ignores_its_deliverable(repo):
    repo.commit(chain(checked("a", CLEAN, deliverables=["dist/out"])) | {".gitignore": "dist/\n"})
    error = deliver(repo, "c/a", {"dist/out": "Fine\n"}, code=1)["error"]
    assert "git ignores dist/out" in error["message"]


def test_a_contract_is_refused_while_an_edit_is_hidden(repo):
    repo.commit(chain(checked("a", CLEAN)))
    repo.syncd("claim", "c")
    repo.commit({"f": "Fine\n"})
    repo.git("update-index", "--skip-worktree", "f")
    repo.write({"f": "DEBUGME\n"})
    assert repo.refused("done", "c/a")["files"] == ["f"]


def test_a_hidden_edit_from_before_the_claim_does_not_hold_a_contract_up(repo, wait):
    repo.commit(chain(checked("a", CLEAN)) | {"settings": "Shared\n"})
    repo.git("update-index", "--skip-worktree", "settings")
    repo.write({"settings": "Mine\n"})
    wait(60)
    assert evaluation(deliver(repo, "c/a"))["passed"] is True


def test_verifying_does_not_pass_deliverables_that_are_gone(repo):
    repo.commit(chain(checked("a", CLEAN, deliverables=["f"])))
    deliver(repo, "c/a", {"f": "Fine\n"})
    repo.commit({"f": None, "g": "DEBUGME\n"})
    assert verify(repo, code=1) == ["error"]


def test_verifying_does_not_pass_a_file_that_it_cannot_read(repo):
    repo.commit(chain(checked("a", CLEAN)))
    deliver(repo, "c/a", {"f": "Fine\n"})
    repo.commit({"f": POINTER})
    assert verify(repo, code=1) == ["error"]


@pytest.fixture
def submodule(repo):
    nested = Repo.create(repo.path / "lib")
    nested.commit({"old": "Old\n"})
    repo.commit()
    return nested


def test_a_step_sees_into_a_new_repository(repo):
    start(repo)
    Repo.create(repo.path / "lib").commit({"f": "DEBUGME\n"})
    assert_fails(repo)


@pytest.mark.parametrize("patterns", [(), ["lib/**"]])
def test_a_step_sees_an_edit_in_a_submodule(repo, submodule, patterns):
    start(repo, patterns)
    submodule.write({"old": "DEBUGME\n"})
    assert_fails(repo)


def test_a_contract_sees_what_a_submodules_commit_adds(repo, submodule):
    repo.commit(chain(checked("a", {"equals": "New"})))
    repo.syncd("claim", "c")
    submodule.commit({"old": "Old\nNew\n"})
    repo.commit()
    repo.syncd("done", "c/a")
    assert verify(repo) == ["passed"]


def test_a_submodule_that_is_not_checked_out_is_an_error(repo, submodule):
    clone = repo.clone("clone")
    start(clone, ["lib/**"])
    assert_unread(clone, "lib")


def test_verifying_in_a_copy_has_the_files_of_submodules(repo, submodule):
    repo.commit(chain(checked("a", {"file_exists": "lib/old"})))
    deliver(repo, "c/a")
    repo.write({"a": "Not committed\n"})
    assert verify(repo) == ["passed"]

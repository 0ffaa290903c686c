import codecs
import os
import stat
from concurrent.futures import ThreadPoolExecutor

import pytest

import syncd
from syncd.toolkit import add_step_to_directive_path as add_step
from syncd.toolkit import create_or_update_directive_path as write_path
from syncd.toolkit import create_or_update_directive_state_contract as write_contract
from syncd.toolkit import get_directive_path_by_id, get_steps_for_directive_path

RELEASE = """\
# Owned by the platform team.
description:   'Out the door'   # short on purpose
max_visits: 020

steps:
    # First things first.
    -   build
    # Only once it is built.
    -   directive: "ship"   # and never before
        max_retries: 1
"""


@pytest.fixture
def shop(repo, opened):
    repo.commit(
        {
            "directives/build.yaml": """
                description: Build
                produces_state:
                  built: true  # for ship
            """,
            "directives/ship.yaml": "description: Ship\nrequires_state: {built: true}\n",
            "directives/plan.yaml": "description: Plan\n",
            "paths/release.yaml": RELEASE,
        }
    )
    return opened


def text(shop, file="paths/release.yaml"):
    return (shop.path / file).read_text("utf-8")


def steps(shop, path="release"):
    return [step["step_id"] for step in get_steps_for_directive_path(shop, path, worktree=True)]


@pytest.mark.parametrize(
    ("mark", "encoding", "ending"),
    [
        (b"", "utf-8", "\n"),
        (b"", "utf-8", "\r"),
        (codecs.BOM_UTF8, "utf-8", "\r\n"),
        (codecs.BOM_UTF16_BE, "utf-16-be", "\r\n"),
        (b"", "utf-16-le", "\n"),
    ],
)
def test_edits_keep_the_file_as_it_was_saved(repo, shop, mark, encoding, ending):
    def encode(text):
        return mark + text.replace("\n", ending).encode(encoding)

    file = shop.path / "paths/release.yaml"
    file.write_bytes(encode(RELEASE))
    file.chmod(0o640)
    write_path(
        shop, "release", description="Ça part", applies_when={"project.ready": True}, confidence=0.5
    )
    assert add_step(shop, "release", 2, "plan", required=False, next_on_failure="build") == "plan"
    assert file.read_bytes() == encode(
        RELEASE.replace("Out the door", "Ça part")
        .replace("020\n", "020\napplies_when: {project.ready: true}\nconfidence: 0.5\n")
        .replace(
            "build\n",
            "build\n    -   directive: plan\n"
            "        required: false\n"
            "        next_on_failure: build\n",
        )
    )
    assert stat.S_IMODE(file.stat().st_mode) == 0o640


def test_an_edit_touches_only_the_work_tree(repo, shop):
    head = repo.git("rev-parse", "HEAD")
    write_path(shop, "release", confidence=0.5)
    add_step(shop, "release", 2, "plan")
    assert repo.git("rev-parse", "HEAD") == head
    assert repo.git("status", "--porcelain") == "M paths/release.yaml"
    assert repo.git("diff", "--cached") == ""


def test_reads_see_an_edit_once_it_is_committed_or_if_they_ask(repo, shop, refusal):
    write_path(shop, "release", confidence=0.5)
    write_path(shop, "fresh", "plan")
    assert get_directive_path_by_id(shop, "release")["confidence"] == 1
    assert get_directive_path_by_id(shop, "release", worktree=True)["confidence"] == 0.5
    assert "worktree=True" in refusal(get_directive_path_by_id, shop, "fresh").hint
    repo.commit()
    assert get_directive_path_by_id(shop, "release")["confidence"] == 0.5


def test_an_edit_that_changes_nothing_does_not_write(shop):
    before = (shop.path / "paths/release.yaml").stat().st_ino
    write_path(shop, "release", "build", "ship", description="Out the door")
    assert add_step(shop, "release", 1, "build", True, False) == "build"
    assert ((shop.path / "paths/release.yaml").stat().st_ino, text(shop)) == (before, RELEASE)


def test_an_unfinished_path_is_refused_unless_it_is_a_draft(shop, refusal):
    assert "draft=True" in refusal(write_path, shop, "new", "plan", "ship").hint
    assert not (shop.path / "paths/new.yaml").exists()


def test_a_draft_is_built_up_step_by_step(shop):
    write_path(shop, "new", "plan", "ship", "maintenance", draft=True)
    assert "error[unmet-requirement]" in shop.warnings[0]
    for order, directive in enumerate(["plan", "build", "ship"], 1):
        add_step(shop, "new", order, directive)
    assert (
        text(shop, "paths/new.yaml")
        == "path_type: maintenance\nsteps:\n  - plan\n  - build\n  - ship\n"
    )
    assert shop.warnings == shop.check()["diagnostics"] == []


def test_a_draft_may_point_at_a_step_that_comes_later(shop, refusal):
    assert (
        refusal(add_step, shop, "release", 1, "build", next_on_failure="rethink").code
        == "invalid-edit"
    )
    add_step(shop, "release", 1, "build", next_on_failure="rethink", draft=True)
    assert add_step(shop, "release", None, "plan", step_id="rethink") == "rethink"
    assert shop.check()["errors"] == 0
    assert steps(shop) == ["build", "ship", "rethink"]


def test_a_repeated_directive_gets_a_step_of_its_own(shop):
    write_path(shop, "release", "plan", "plan")
    again = [{"when": "built", "next": "ship"}]
    assert add_step(shop, "release", 3, "plan", allows_branch=True, branches=again) == "plan_3"
    assert steps(shop) == ["plan", "build", "plan_3", "ship", "plan_2"]
    assert (
        get_steps_for_directive_path(shop, "release", worktree=True)[2]["branch_condition"] == again
    )


def test_a_contract_is_proved_in_every_path_that_uses_it(shop, refusal):
    error = refusal(write_contract, shop, "build", produces_state={"compiled": True})
    assert [(found["file"], found["code"]) for found in error.details["diagnostics"]] == [
        ("paths/release.yaml", "unmet-requirement")
    ]


def test_a_contract_is_written_in_place(shop):
    write_contract(
        shop,
        "build",
        produces_state={"built": True, "version": "1.10"},
        invalidates_state=["shipped"],
    )
    assert text(shop, "directives/build.yaml") == (
        'description: Build\nproduces_state:\n  built: true  # for ship\n  version: "1.10"\n'
        "invalidates_state: [shipped]\n"
    )


def test_an_empty_value_removes_its_key(shop):
    write_contract(shop, "ship", requires_state={})
    assert text(shop, "directives/ship.yaml") == "description: Ship\n"


def test_errors_that_were_there_do_not_block_an_edit(repo, shop):
    repo.write(
        {
            "directives/broken.yaml": "[",
            "paths/bad.yaml": "steps: [ship]\n",
            "paths/odd.yaml": "confidence: 7\nsteps:\n",
        }
    )
    add_step(shop, "release", None, "plan")
    assert shop.warnings == []
    add_step(shop, "bad", 1, "plan")
    assert "unmet-requirement" in shop.warnings[0]
    write_path(shop, "odd", "plan", confidence=0.7)
    assert text(shop, "paths/odd.yaml") == "confidence: 0.7\nsteps: [plan]\n"


def test_an_edit_that_could_not_be_proved_says_so(repo, shop):
    repo.write({"directives/build.yaml": "descripton: Build\n"})
    add_step(shop, "release", 1, "plan")
    assert "neither served nor proved: it uses the directive `build`" in shop.warnings[0]


@pytest.mark.parametrize(
    ("edit", "code", "said"),
    [
        (lambda shop: write_path(shop, "../up", "plan"), "bad-argument", "lower-case"),
        (lambda shop: write_path(shop, "new"), "bad-argument", "entry_directive"),
        (lambda shop: write_path(shop, "new", "paln"), "invalid-edit", "did you mean `plan`?"),
        (
            lambda shop: write_path(shop, "release", confidence=2, draft=True),
            "invalid-edit",
            "error[schema]",
        ),
        (lambda shop: write_path(shop, "release", path_type="canon"), "invalid-edit", "canonical"),
        (
            lambda shop: write_path(shop, "release", applies_when="a =="),
            "invalid-edit",
            "error[schema]",
        ),
        (
            lambda shop: write_path(shop, "release", applies_when="a and not a"),
            "invalid-edit",
            "never-applies",
        ),
        (lambda shop: write_path(shop, "release", description="\ud800"), "bad-text", "UTF-8"),
        (lambda shop: add_step(shop, "relase", 1, "plan"), "not-found", "did you mean `release`?"),
        (lambda shop: add_step(shop, "release", 0, "plan"), "bad-number", "from 1 to 3"),
        (lambda shop: add_step(shop, "release", 4, "plan"), "bad-number", "from 1 to 3"),
        (
            lambda shop: add_step(shop, "release", 1, "plan", True, True),
            "bad-argument",
            "branches=",
        ),
        (lambda shop: add_step(shop, "release", 1, "plan", step_id="ship"), "invalid-edit", "ship"),
        (
            lambda shop: add_step(shop, "release", 1, "plan", branches=[{"if": "x"}]),
            "invalid-edit",
            "schema",
        ),
        (
            lambda shop: add_step(shop, "release", 3, "plan", next_on_success="plan"),
            "invalid-edit",
            "no-exit",
        ),
        (lambda shop: write_contract(shop, "absent", "a"), "not-found", "absent"),
        (
            lambda shop: write_contract(shop, "plan", produces_state={"a b": 1}),
            "invalid-edit",
            "a b",
        ),
    ],
)
def test_a_bad_edit_is_refused_with_its_cause(repo, shop, refusal, edit, code, said):
    error = refusal(edit, shop)
    assert error.code == code
    assert said in str(error)
    assert repo.git("status", "--porcelain", "--ignored") == ""


@pytest.mark.parametrize(
    ("files", "code"),
    [
        ({"paths/p.yaml": "steps: [plan"}, "broken-definition"),
        ({"paths/p.yaml": "steps: [plan]\nsteps: [build]\n"}, "broken-definition"),
        ({"paths/p.yaml": "steps: plan\n"}, "broken-definition"),
        (
            {"paths/p.yaml": "steps: [plan]\n", "paths/more/p.yml": "steps: [plan]\n"},
            "broken-definition",
        ),
        ({"paths/p.yaml": "steps: &all [plan]\nmetadata: *all\n"}, "cannot-edit"),
        ({"paths/p.yaml": "mine\n", ".gitignore": "p.yaml\n"}, "cannot-edit"),
        ({"paths/p.yaml": "mine\n", ".syncd.yaml": "format: 1\nignore: [p.yaml]\n"}, "cannot-edit"),
        ({"paths/p.yaml/inner": "mine\n"}, "cannot-edit"),
        ({".syncd.yaml": None}, "not-initialised"),
    ],
)
def test_a_file_that_cannot_be_edited_safely_is_left_alone(repo, shop, refusal, files, code):
    repo.write(files)
    assert refusal(write_path, shop, "p", "build").code == code
    assert all(text(shop, name) == content for name, content in files.items() if content)


def test_a_link_inside_the_repository_is_followed(repo, shop):
    repo.write({"kept/p.yaml": "steps: [plan]\n"})
    (shop.path / "paths/p.yaml").symlink_to("../kept/p.yaml")
    add_step(shop, "p", None, "build")
    assert (shop.path / "paths/p.yaml").is_symlink()
    assert text(shop, "kept/p.yaml") == "steps: [plan, build]\n"


def test_a_link_out_of_the_repository_is_refused(repo, shop, tmp_path, refusal):
    repo.write({"directives/user/mine.yaml": "description: Mine\n"})
    (tmp_path / "outside").mkdir()
    (shop.path / "paths/user").symlink_to(tmp_path / "outside")
    assert refusal(write_path, shop, "q", "mine").code == "outside-repository"
    assert os.listdir(tmp_path / "outside") == []


def test_a_new_path_of_a_users_directive_goes_in_the_users_folder(bare_repo):
    bare_repo.write(
        {
            ".syncd.yaml": "format: 1\nroot: ai\n",
            "ai/directives/user/mine.yaml": "description: Mine\n",
        }
    )
    with syncd.open(bare_repo.path) as opened:
        write_path(opened, "p", "mine")
        assert (
            get_directive_path_by_id(opened, "p", worktree=True)["file"] == "ai/paths/user/p.yaml"
        )


def test_a_write_that_fails_leaves_the_work_tree_as_it_was(repo, shop, refusal, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    assert refusal(add_step, shop, "release", None, "plan").code == "io-error"
    assert repo.git("status", "--porcelain", "--ignored") == ""


def test_edits_at_the_same_time_all_land(shop):
    with ThreadPoolExecutor(6) as pool:
        added = list(pool.map(lambda _: add_step(shop, "release", None, "plan"), range(6)))
    assert (
        sorted(added) == steps(shop)[2:] == ["plan", *(f"plan_{number}" for number in range(2, 7))]
    )

import os

import pytest

import syncd
from tests.exchange.skill_samples import grading, import_skills, skill, write_outside

HISTORY = {"greet-workspace/iteration-1/eval-1/with_skill/grading.json": grading(True, False)}


@pytest.mark.parametrize(
    "source", [".", "mine", "mine/SKILL.md", "mine/evals", "mine/evals/evals.json"]
)
def test_a_skill_is_linked_where_it_lies(repo, source):
    repo.write(skill("mine"))
    assert import_skills(repo, source)["written"] == ["directives/greet.yaml", "evals/greet.yaml"]
    assert (repo.path / "directives/greet.yaml").read_text() == "skill: mine\n"
    assert "cases_file: mine/evals/evals.json" in (repo.path / "evals/greet.yaml").read_text()
    assert "subject" in "".join(repo.run("eval", "greet")[1:])


@pytest.fixture
def outside_skill(repo):
    """A skill beside the repository, with a script, a secret, a link and a workspace."""
    files = {
        "a/run.sh": "true",
        "a/.env": "KEY=1",
        "a/workspace/iteration-1/eval-1/grading.json": grading(True),
        "private.txt": "x",
    }
    source = write_outside(repo, skill("a") | files)
    (source / "a/run.sh").chmod(0o755)
    (source / "a/link.txt").symlink_to(source / "private.txt")
    return source / "a"


def test_a_skill_from_elsewhere_is_copied_without_its_workspace_or_secrets(repo, outside_skill):
    import_skills(repo, outside_skill)
    assert sorted(os.listdir(repo.path / "skills/greet")) == ["SKILL.md", "evals", "run.sh"]
    assert os.access(repo.path / "skills/greet/run.sh", os.X_OK)


def test_a_person_is_told_what_was_copied(repo, outside_skill):
    ran = repo.run("import", "skill", outside_skill)
    assert "copied to skills/greet" in ran.err
    assert "link.txt" in ran.out
    assert "1 skill, 1 suite, 1 case, 1 iteration" in ran.out


def test_a_skill_that_git_ignores_is_copied(repo):
    repo.write(skill(".claude/skills/greet") | {".gitignore": ".claude\n"})
    assert "skills/greet/SKILL.md" in import_skills(repo, ".")["written"]


def test_a_skill_is_not_copied_to_an_ignored_folder(repo):
    repo.write({".gitignore": "skills/\n"})
    result = import_skills(repo, write_outside(repo, skill("a")), code=1)
    assert result["written"] == []
    assert "git ignores" in result["problems"][0]["message"]


def test_a_repository_that_is_the_skill_gets_another_root(bare_repo):
    bare_repo.write(skill("."))
    written = [".syncd.yaml", "instructions/directives/greet.yaml", "instructions/evals/greet.yaml"]
    assert import_skills(bare_repo, ".")["written"] == written
    assert import_skills(bare_repo, ".")["unchanged"] == written[1:]


def test_cases_with_no_skill_bring_only_the_files_that_they_name(repo):
    cases = {
        "skill": "Big Tool",
        "cases": [{"prompt": "a", "expected": "b", "files": ["data/a.txt", "../out.txt"]}],
    }
    source = write_outside(
        repo, {"p/evals/evals.json": cases, "p/data/a.txt": "a", "p/main.py": "b", "out.txt": "c"}
    )
    written = [
        "evals/big-tool.yaml",
        "skills/big-tool/data/a.txt",
        "skills/big-tool/evals/evals.json",
    ]
    assert import_skills(repo, source / "p")["written"] == written
    assert import_skills(repo, source / "p")["written"] == []


def test_cases_kept_apart_go_to_the_skill_of_their_name(repo):
    instructions, cases = skill("x").values()
    repo.write({"skills/greet/SKILL.md": instructions, "evals/evals.json": cases})
    import_skills(repo, ".")
    assert "directives: [greet]" in (repo.path / "evals/greet.yaml").read_text()
    repo.commit()
    assert import_skills(repo.clone("clone"), repo.path)["written"] == []


def test_any_file_of_cases_can_be_named(repo):
    instructions = skill("mine")["mine/SKILL.md"]
    repo.write({"mine/SKILL.md": instructions, "mine/evals/a.csv": "prompt,expected\nHi,Hello\n"})
    result = import_skills(repo, "mine/evals/a.csv")
    assert result["written"] == ["directives/greet.yaml", "evals/greet.yaml"]


@pytest.fixture
def namesakes(repo):
    """Two skills named `greet` beside a repository that has a directive of that name."""
    repo.write({"directives/greet.yaml": "description: Mine\n"})
    return write_outside(repo, skill("a") | skill("b", text="Wave."))


def test_a_name_that_is_taken_is_numbered(repo, namesakes):
    written = import_skills(repo, namesakes)["written"]
    suites = [file for file in written if file.startswith("evals")]
    assert suites == ["evals/greet-2.yaml", "evals/greet-3.yaml"]
    assert (repo.path / "directives/greet.yaml").read_text() == "description: Mine\n"


def test_a_numbered_skill_is_recognised_by_the_next_import(repo, namesakes):
    import_skills(repo, namesakes)
    again = import_skills(repo, namesakes)
    assert again["written"] == again["kept"] == []


def test_a_copy_that_differs_is_kept(repo):
    import_skills(repo, write_outside(repo, skill("a")))
    result = import_skills(repo, write_outside(repo, skill("a", text="Wave.") | {"a/new.md": "x"}))
    assert result["written"] == []
    assert result["kept"] == ["skills/greet/SKILL.md"]


def test_importing_again_from_another_clone_or_folder_adds_nothing(repo, remote):
    repo.write(skill("greet") | HISTORY)
    assert import_skills(repo, "greet")["counts"]["iterations"] == 1
    repo.commit()
    repo.git("push", "-q")
    repo.syncd("sync")
    clone = remote.clone("clone")
    for source in (".", repo.path / "greet"):
        result = import_skills(clone, source)
        assert result["written"] == result["kept"] == []
        assert sum(result["counts"].values()) == 0
    count_records = "select count(*) from records"
    assert clone.column(count_records) == repo.column(count_records)


@pytest.mark.parametrize(
    ("file", "content", "record"),
    [("SKILL.md", "No front matter", None), ("evals/evals.json", "[\n{]", "line 2")],
)
def test_a_faulty_file_is_left_out_until_it_is_mended(repo, file, content, record):
    faulty = skill("greet") | {f"greet/{file}": content}
    source = write_outside(repo, faulty | skill("other", "other"))
    result = import_skills(repo, source, code=1)
    [problem] = result["problems"]
    assert problem["file"] == str(source / "greet" / file)
    assert problem["record"] == record
    assert "evals/other.yaml" in result["written"]

    write_outside(repo, skill("greet"))
    assert f"skills/greet/{file}" in import_skills(repo, source)["written"]


def test_a_source_with_no_skill_writes_nothing(bare_repo):
    assert bare_repo.refused("import", "skill", ".")["code"] == "nothing-to-import"
    assert bare_repo.refused("import", "skill", "absent", code=2)["code"] == "no-source"
    assert bare_repo.git("status", "--short") == ""


def test_python_imports_a_skill(repo):
    with syncd.open(repo.path) as opened:
        assert opened.import_skill([write_outside(repo, skill("a"))])["counts"]["cases"] == 1

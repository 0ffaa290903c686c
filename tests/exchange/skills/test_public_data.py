import pytest

from tests.repos import public_data


def assert_comparison_of_7_with_8(repo):
    totals = repo.column(
        "select assertions_passed || '/' || assertions_total from iterations "
        "where iteration_id in (7, 8) order by iteration_id"
    )
    assert totals == ["263/338", "255/340"]
    comparison = repo.syncd("compare", "gke-upgrades", 7, 8)
    assert list(map(int, comparison["redefined"])) == [3, 13, 22, *range(24, 31), 36]
    assert list(map(int, comparison["regressed"])) == [8, 11, 14, 19, 20, 21, 23]
    assert list(map(int, comparison["improved"])) == [4, 5, 7, 9, 10, 18, 34, 35, 37]
    assert round(comparison["difference"], 4) == -0.0116
    assert round(comparison["standard_error"], 4) == 0.0315
    assert comparison["paired"] == 29
    assert comparison["verdict"] == "inconclusive"


def test_the_gke_skill_keeps_its_history(bare_repo):
    counts = bare_repo.syncd("import", "skill", public_data("gke-upgrades-skill"))["counts"]
    assert counts["cases"] == 40
    assert counts["iterations"] == 32
    # This copy of the skill lacks the three references that it links to.
    assert [problem["code"] for problem in bare_repo.diagnostics()] == ["dead-link"] * 3
    bare_repo.commit()
    complete = bare_repo.column("select iteration_id from iterations where complete order by 1")
    assert complete == list(range(1, 33))
    assert_comparison_of_7_with_8(bare_repo)


def test_importing_the_gke_skill_again_adds_nothing(bare_repo):
    source = public_data("gke-upgrades-skill")
    bare_repo.syncd("import", "skill", source)
    bare_repo.commit()
    tip = bare_repo.git("rev-parse", "refs/syncd/records")
    assert bare_repo.syncd("import", "skill", source)["written"] == []
    assert bare_repo.git("rev-parse", "refs/syncd/records") == tip


@pytest.mark.parametrize(
    ("name", "suites", "cases", "attempts"),
    [
        ("ai-pm-skills", 1, 10, 20),
        ("marketingskills", 2, 13, 0),
        ("nvidia-skills", 7, 42, 0),
        ("diataxis-docs-skill", 1, 32, 0),
    ],
)
def test_every_other_skill_is_imported_with_all_its_cases(bare_repo, name, suites, cases, attempts):
    bare_repo.syncd("import", "skill", public_data(name))
    bare_repo.syncd("check")
    bare_repo.commit()
    assert len(bare_repo.syncd("list", "suites")) == suites
    assert bare_repo.column("select count(*) from evals") == [cases]
    assert bare_repo.column("select count(*) from attempts") == [attempts]

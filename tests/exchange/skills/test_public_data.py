import pytest

from tests.repos import public_data


def test_the_gke_skill_keeps_its_history(bare_repo):
    source = public_data("gke-upgrades-skill")
    counts = bare_repo.syncd("import", "skill", source)["counts"]
    assert (counts["cases"], counts["iterations"], bare_repo.diagnostics()) == (40, 32, [])
    bare_repo.commit()
    assert bare_repo.column(
        "select iteration_id from iterations where complete order by 1"
    ) == list(range(1, 33))
    totals = "select assertions_passed || '/' || assertions_total from iterations where iteration_id in (7, 8)"
    assert bare_repo.column(f"{totals} order by iteration_id") == ["263/338", "255/340"]
    found = bare_repo.syncd("compare", "gke-upgrades", 7, 8)
    assert list(map(int, found["redefined"])) == [3, 13, 22, *range(24, 31), 36]
    assert list(map(int, found["regressed"])) == [8, 11, 14, 19, 20, 21, 23]
    assert list(map(int, found["improved"])) == [4, 5, 7, 9, 10, 18, 34, 35, 37]
    assert (round(found["difference"], 4), round(found["standard_error"], 4)) == (-0.0116, 0.0315)
    assert (found["paired"], found["verdict"]) == (29, "inconclusive")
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

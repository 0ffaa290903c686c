import pytest


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("go live", ["deploy", "review"]),
        ("testing", ["deploy"]),
        ("c++", ["deploy"]),
        ("door unicorn", ["release"]),
        ("platf", ["deploy"]),
        ("翻译", ["translate"]),
        ('"NEAR( * OR -x:', []),
    ],
)
def test_find_ranks_what_matches(library, text, expected):
    assert [match["name"] for match in library.syncd("find", text)] == expected


def test_a_misspelt_kind_gets_a_suggestion(library):
    assert library.refused("list", "pahts", code=2)["hint"] == "did you mean `path`?"


def test_projects_are_listed_by_name(reviewed):
    assert [project["name"] for project in reviewed.syncd("list", "projects")] == ["v2"]


def test_walks_are_listed_with_their_step(reviewed):
    assert [walk["step"] for walk in reviewed.syncd("list", "walks")] == ["deploy"]

def test_a_name_that_two_kinds_share_needs_its_kind(library):
    assert library.refused("show", "deploy")["hint"] == "write directive:deploy or helper:deploy"


def test_a_definition_is_shown_with_its_users(library):
    assert library.syncd("show", "helper:deploy")["used_by"] == ["directive:review"]


def test_a_misspelt_name_gets_a_suggestion(library):
    assert library.refused("show", "reveiw")["hint"] == "did you mean `review`?"

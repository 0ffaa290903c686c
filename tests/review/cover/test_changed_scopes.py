"""Branches that change a scope or a rule."""

from tests.shop import CONFIG, FIX


def walk_on_a_dropped_commit(shop, edits):
    shop.commit({"directives/green.yaml": f"{{description: Mend., edits: {edits}}}"})
    shop.fix()
    shop.commit()
    shop.git("rebase", "-q", "--onto", "main", "HEAD~")


def list_weakened(shop):
    return [(entry["kind"], entry["name"]) for entry in shop.review()["weakened"]]


def test_a_walk_with_a_wider_scope_does_not_count(shop):
    walk_on_a_dropped_commit(shop, "[src/, tests/]")
    assert "green may now change more files" in shop.unwalked()["src/cart.py"]


def test_a_walk_with_a_narrower_scope_counts(shop):
    walk_on_a_dropped_commit(shop, "[src/*.py]")
    assert shop.unwalked() == {}


def test_a_directive_that_loses_its_scope_weakens_its_path(shop):
    shop.commit({"directives/green.yaml": "description: Mend."})
    assert list_weakened(shop) == [("path", "fix")]


def test_a_removed_rule_is_a_weakening(shop):
    shop.commit({".syncd.yaml": "format: 1\n"})
    assert list_weakened(shop) == [("config", ".syncd.yaml")]


def test_to_rename_a_required_path_weakens_nothing(shop):
    shop.git("mv", "paths/fix.yaml", "paths/mend.yaml")
    shop.commit({".syncd.yaml": CONFIG.replace("[fix]", "[mend]")})
    assert list_weakened(shop) == []


def test_to_rename_a_directive_that_lends_its_scope_weakens_nothing(shop):
    path = FIX + "  - {directive: edit, edits: [{like: docs}]}\n"
    shop.commit({"paths/fix.yaml": path, "directives/docs.yaml": "{description: D., edits: [d/]}"})
    shop.git("branch", "-f", "main")
    shop.git("mv", "directives/docs.yaml", "directives/manual.yaml")
    shop.commit({"paths/fix.yaml": path.replace("like: docs", "like: manual")})
    assert [change["change"] for change in shop.review()["changes"]] == ["renamed"]

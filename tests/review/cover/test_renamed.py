"""A branch may rename what `require` asks for, and walk it too."""

import pytest

from tests.shop import FIX


def rename(shop, old, new):
    shop.syncd("rename", old, new)
    shop.commit()


def walk(shop, path="fix", step="green", key="test"):
    shop.syncd("start", path)
    shop.write({"tests/cart.sh": "grep -q fixed src/cart.py\n"})
    shop.syncd("done", "red", "--set", f"{key}=tests/cart.sh")
    shop.replace("'b'", "'fixed'")
    assert shop.syncd("done", step)["status"] == "completed"
    shop.commit()


@pytest.mark.parametrize(
    ("old", "new", "role"),
    [
        ("fix", "mend", "path"),
        ("green", "solve", "step"),
        ("fix/green", "solve", "step"),
        ("test", "proof", "key"),
    ],
)
def test_a_walk_after_a_rename_counts(shop, old, new, role):
    rename(shop, old, new)
    walk(shop, **{role: new})
    assert shop.unwalked() == {}


def test_a_walk_before_a_rename_counts(shop):
    walk(shop)
    rename(shop, "fix", "mend")
    assert shop.unwalked() == {}


def test_a_renamed_follow_up_counts(shop):
    walk(shop)
    rename(shop, "tweak", "touch")
    shop.tweak(lambda: shop.replace("'c'", "'see'"), "touch")
    shop.commit()
    assert shop.unwalked() == {}


def test_a_renamed_path_that_was_weaker_for_the_walk_does_not_count(shop):
    rename(shop, "fix", "mend")
    shop.commit({"paths/mend.yaml": "steps: [red, green]"})
    walk(shop, "mend")
    shop.commit({"paths/mend.yaml": FIX})
    assert "weaker" in shop.unwalked()["src/cart.py"]

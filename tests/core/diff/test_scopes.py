"""Which changes to scopes and to the rules of `require` ask less."""

import itertools
import random

import pytest

from syncd.core.definitions.scopes import Scope
from syncd.core.diff import file_search
from syncd.core.diff.changes import describe_change
from syncd.core.diff.config import diff_config
from syncd.core.diff.file_search import Finding, find_file
from syncd.core.diff.whole_paths import WholePath, list_weakenings


def write(edits, **fields):
    return fields if edits is None else fields | {"edits": edits}


def build(step=None, directive=None, tests=("tests/",), more=()):
    directives = {"mend": write(directive), "test": write(list(tests)), "other": {}}
    return WholePath("fix", {"steps": [write(step, directive="mend"), *more]}, directives)


@pytest.mark.parametrize(
    ("narrow", "wide"),
    [
        ([], None),
        ([], ["src/"]),
        (["src/"], None),
        (["src/**"], ["src/"]),
        (["src/*.py"], ["src/**"]),
        (["src/**/*.py"], ["*.py"]),
        (["src/"], ["src/", "tests/"]),
        (["*", "!tests/"], ["*", "!tests/unit/"]),
        (["*", "!tests/"], ["!tests/", "*"]),
        (["*", "!tests/"], ["*", "!tests/", "conftest.py"]),
        (["[ab].py"], ["[ab].py", "docs/"]),
    ],
)
@pytest.mark.parametrize("owner", ["step", "directive"])
def test_a_scope_is_weaker_only_where_it_is_wider(owner, narrow, wide):
    assert list_weakenings(build(**{owner: narrow}), build(**{owner: wide}))
    assert not list_weakenings(build(**{owner: wide}), build(**{owner: narrow}))


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (build(["src/"]), build(directive=["src/"])),
        (build(["src/"], ["src/"]), build(["src/"], ["*"])),
        (build(["./src/"]), build(["src/**"])),
        (build(["tests/"]), build([{"like": "test"}])),
        (build(), build(["*"])),
    ],
)
def test_another_spelling_of_a_scope_is_no_weaker(old, new):
    assert list_weakenings(old, new) == list_weakenings(new, old) == []


def test_fewer_patterns_in_a_directive_widen_the_step_that_excepts_them():
    edits = ["*", {"except": "test"}]
    (weakening,) = list_weakenings(build(edits, tests=["tests/", "spec/"]), build(edits))
    assert weakening["text"] == "step mend may now change more files, such as spec/x"


@pytest.mark.parametrize(
    ("scope", "added", "weakens"),
    [
        (["src/"], None, True),
        (["src/"], ["src/"], True),
        (["src/"], [], False),
        (None, None, False),
    ],
)
def test_a_new_step_weakens_if_it_may_write_among_scopes(scope, added, weakens):
    new = build(scope, more=[write(added, directive="other")])
    assert bool(list_weakenings(build(scope), new)) == weakens


def test_to_drop_an_empty_scope_is_a_change():
    assert describe_change("directive", "a", {"edits": []}, {})


def test_to_sort_patterns_is_no_change():
    assert not describe_change("directive", "a", {"edits": ["b", "a"]}, {"edits": ["a", "b"]})


def test_a_search_that_gives_up_counts_as_wider(monkeypatch):
    monkeypatch.setattr(file_search, "MAX_STATES", 2)
    assert find_file(Scope(["src/*.py"]), [Scope(["*.py"])]) == Finding(None)


def test_the_search_agrees_with_matching():
    chance = random.Random(1)
    parts = ["a", "b", "ab", "*", "a*", "*b", "?", "**"]
    names = ["a", "b", "x", "ab", "ax", "xb"]
    files = ["/".join(name) for n in (1, 2, 3) for name in itertools.product(names, repeat=n)]

    def make_pattern():
        body = "/".join(chance.choices(parts, k=chance.randint(1, 3)))
        end = "" if body.endswith("**") else chance.choice(["", "/"])
        return chance.choice(["", "", "!"]) + chance.choice(["", "/"]) + body + end

    for _ in range(400):
        old, new = (Scope(make_pattern() for _ in range(chance.randint(1, 3))) for _ in "ab")
        finding = find_file(new, [old])
        if finding:
            assert finding.file, (old.patterns, new.patterns)
        else:
            assert all(map(old.allows, filter(new.allows, files))), (old.patterns, new.patterns)


def rule(files=("src/**",), paths=("fix",), lines=None, by="tweak"):
    written = {"files": list(files), "paths": list(paths)}
    return written | {"follow_up": {"path": by, "max_lines": lines}} if lines else written


def compare_rules(old, new):
    return [change.weakens for change in diff_config({"require": old}, {"require": new})]


@pytest.mark.parametrize(
    ("strict", "loose"),
    [
        ([rule()], []),
        ([rule()], [rule(["src/*.py"])]),
        ([rule()], [rule(["src/**", "!src/made/"])]),
        ([rule()], [rule(paths=["fix", "add"])]),
        ([rule()], [rule(lines=5)]),
        ([rule(lines=5)], [rule(lines=6)]),
        ([rule(lines=5)], [rule(paths=["fix", "tweak"])]),
        ([rule(), rule(["src/pay/"], ["audit"])], [rule()]),
    ],
)
def test_rules_are_weaker_only_where_they_are_looser(strict, loose):
    assert set(compare_rules(strict, loose)) == {True}
    assert set(compare_rules(loose, strict)) == {False}


def test_another_follow_up_path_is_weaker():
    assert any(compare_rules([rule(lines=5)], [rule(lines=5, by="other")]))


def test_to_split_a_rule_is_no_change():
    assert compare_rules([rule(["a/", "b/"])], [rule(["b/"]), rule(["a/"])]) == []


def test_only_to_drop_a_recheck_weakens():
    criterion = {"id": "a", "description": "A.", "check": {"command": ["true"]}}
    once = {"acceptance_criteria": [criterion]}
    again = {"acceptance_criteria": [criterion | {"recheck": True}]}
    assert [change.weakens for change in describe_change("directive", "a", again, once)] == [True]
    assert [change.weakens for change in describe_change("directive", "a", once, again)] == [False]

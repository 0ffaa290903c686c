import pytest

from tests.triggers.building import MANUAL, directive, helper, post, use

LEVEL = helper("act", {"name": "level", "type": "number"}, http=post("/act", level="${level}"))


def with_mapping(**mapping):
    return directive(
        MANUAL, use("act", parameters_mapping=mapping), parameters={"low": 1, "room": "hall"}
    )


@pytest.mark.parametrize(
    ("files", "words"),
    [
        (with_mapping(), "act needs a value for `level`"),
        (with_mapping(levle=1), "did you mean `level`?"),
        (with_mapping(level="${lwo}"), "did you mean `low`?"),
        (with_mapping(level="${room}"), "must be of the type number"),
        (with_mapping(level="at ${low}"), "must be of the type number"),
        (
            directive(MANUAL, use("act", "executoin", parameters_mapping={"level": 1})),
            "did you mean `execution`?",
        ),
        (directive({"type": "time"}), "one of `time`, `cron` and `every`"),
        (directive({"type": "time", "cron": "61 * * * *"}), "not a cron expression"),
        (
            directive({"type": "time", "time": "21:00", "timezone": "berlin"}),
            "did you mean `Europe/Berlin`?",
        ),
        (
            directive({"type": "time", "every": 60, "days": ["monday"]}),
            "means nothing with `every`",
        ),
        (directive({"type": "event"}), "needs `event`"),
        (directive({"type": "condition", "when": "hot", "poll": "absent"}), "absent"),
        (helper("other", http=post("/${room}")), "no parameter `room`"),
        (helper("other", "program", command=["${program}"]), "cannot name the program"),
    ],
)
def test_a_mistake_in_a_trigger_or_a_mapping_is_one_finding(repo, files, words):
    repo.write(LEVEL | files)
    [finding] = repo.diagnostics()
    assert [finding["file"]] == list(files)
    assert finding["severity"] == "error"
    assert words in f"{finding['message']} {finding['hint']}"


def test_without_a_trigger_the_uses_of_helpers_are_not_checked(repo):
    uses = [use("act", "whenever it helps", parameters_mapping={"anything": "${at_all}"})]
    repo.write(LEVEL | {"directives/d.yaml": {"description": "D", "helpers": uses}})
    assert repo.diagnostics() == []

import pytest

from tests.triggers.building import MANUAL, directive, helper, post, use

LEVEL = helper("act", {"name": "level", "type": "number"}, http=post("/act", level="${level}"))


def mapped(**mapping):
    return directive(
        MANUAL, use("act", parameters_mapping=mapping), parameters={"low": 1, "room": "hall"}
    )


@pytest.mark.parametrize(
    ("files", "said"),
    [
        (mapped(), "act needs a value for `level`"),
        (mapped(levle=1), "did you mean `level`?"),
        (mapped(level="${lwo}"), "did you mean `low`?"),
        (mapped(level="${room}"), "must be of the type number"),
        (mapped(level="at ${low}"), "must be of the type number"),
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
def test_a_mistake_in_a_trigger_or_a_mapping_is_one_finding(repo, files, said):
    repo.write(LEVEL | files)
    (found,) = repo.diagnostics()
    assert (found["file"], found["severity"]) == (next(iter(files)), "error")
    assert said in f"{found['message']} {found['hint']}"


def test_without_a_trigger_contexts_and_mappings_are_only_information(repo):
    uses = [use("act", "whenever it helps", parameters_mapping={"anything": "${at_all}"})]
    repo.write(LEVEL | {"directives/d.yaml": {"description": "D", "helpers": uses}})
    assert repo.diagnostics() == []

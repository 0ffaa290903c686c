"""A suite whose subject passes only if it is told to SHOUT, and ways to improve it."""

from tests.evals.suites import case, suite

BETTER = "Be brief.\n\nSHOUT the answer."


def fenced(text):
    return f"Here it is:\n\n````markdown\n{text}\n````\n"


def shouting_suite(count=12, **more):
    names = [f"word{letter}x" for letter in "abcdefghijklmnopqrstuvwxyz"[:count]]
    return suite(*(case(name, {"contains": name.upper()}) for name in names), **more)


def answer_as_subject(asked):
    return asked.prompt.upper() if "SHOUT" in asked.system else asked.prompt


def script(server, *replies, subject=answer_as_subject):
    """Have the model `writer` give these replies in turn, and then the last one again."""
    waiting = list(replies)

    def answer(asked):
        if asked.body["model"] != "writer":
            return subject(asked)
        return waiting.pop(0) if len(waiting) > 1 else waiting[0]

    server.answer = answer


def configure(server, **settings):
    config = server.config(**settings)
    config["models"]["writer"] = config["models"]["subject"] | {"model": "writer"}
    return {".syncd.yaml": config}


def improve(repo, *options, code=0):
    return repo.syncd("improve", "s", "--model", "writer", *options, code=code)


def calls_to(server, model):
    return [asked for asked in server.asked if asked.body["model"] == model]

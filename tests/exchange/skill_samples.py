import json

from tests.repos import Repo


def skill(folder, name="greet", text="Say hello."):
    cases = [{"id": 1, "name": "plain", "prompt": "Hi", "expectations": ["Greets", "Is short"]}]
    return {
        f"{folder}/SKILL.md": f"---\nname: {name}\ndescription: Greets.\n---\n{text}\n",
        f"{folder}/evals/evals.json": {"skill_name": name, "evals": cases},
    }


def grading(*passed, evidence="Seen"):
    verdicts = [
        {"text": text, "passed": one, "evidence": evidence}
        for text, one in zip(["Greets", "Is short"], passed, strict=False)
    ]
    return {"expectations": verdicts, "summary": {"passed": 99, "total": 99}}


def outside(repo, files, name="source"):
    folder = Repo(repo.path.parent / name)
    folder.write(files)
    return folder.path


def imported(repo, *sources, code=0):
    """Whatever an import writes passes `check`."""
    result = repo.syncd("import", "skill", *sources, code=code)
    assert [one for one in repo.diagnostics() if one["severity"] == "error"] == []
    return result


def rows(repo, query):
    return [tuple(row.values()) for row in json.loads(repo.run("sql", "--json", query).out)]

"""Small skills and gradings, and the ways to import them."""

from tests.repos import Repo


def skill(folder, name="greet", text="Say hello."):
    cases = [{"id": 1, "name": "plain", "prompt": "Hi", "expectations": ["Greets", "Is short"]}]
    return {
        f"{folder}/SKILL.md": f"---\nname: {name}\ndescription: Greets.\n---\n{text}\n",
        f"{folder}/evals/evals.json": {"skill_name": name, "evals": cases},
    }


def grading(*outcomes, evidence="Seen"):
    verdicts = [
        {"text": text, "passed": passed, "evidence": evidence}
        for text, passed in zip(["Greets", "Is short"], outcomes, strict=False)
    ]
    return {"expectations": verdicts, "summary": {"passed": 99, "total": 99}}


def write_outside(repo, files):
    """Write files to a folder beside the repository, and return that folder."""
    folder = Repo(repo.path.parent / "source")
    folder.write(files)
    return folder.path


def import_skills(repo, *sources, code=0):
    """Run an import, and see that whatever it wrote passes `check`."""
    result = repo.syncd("import", "skill", *sources, code=code)
    assert [problem for problem in repo.diagnostics() if problem["severity"] == "error"] == []
    return result


def select_rows(repo, query):
    return [tuple(row.values()) for row in repo.syncd("sql", query)]

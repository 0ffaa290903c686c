"""A library, and a path that uses it."""

SKILL = "---\nname: tidy\ndescription: Tidy the code.\n---\nRemove what is dead.\n"
RUN_TESTS = """\
description: Run the tests.
produces_state: {tests.green: true}
acceptance_criteria:
  - {id: green, description: They pass., check: {command: [sh, scripts/test.sh]}}
"""
TEAM = {
    ".syncd.yaml": "format: 1\n",
    "LICENSE": "Use it freely.\n",
    "README.md": "Not for copying.\n",
    "scripts/test.sh": "true\n",
    "scripts/deploy.sh": "true\n",
    "skills/tidy/SKILL.md": SKILL,
    "directives/tidy.yaml": "skill: skills/tidy\n",
    "directives/run_tests.yaml": RUN_TESTS,
}
RELEASE = {
    "directives/publish.yaml": "description: Publish.\nrequires_state: {tests.green: true}\n",
    "paths/release.yaml": "description: Release.\nsteps:\n  - team.run_tests\n  - publish\n",
}
BREAKING = {"directives/run_tests.yaml": RUN_TESTS.replace("tests.green", "tests.ran")}
HARMLESS = {"skills/tidy/SKILL.md": SKILL + "Then sort the imports.\n"}


def read_files(repo):
    """Return all that the work tree has, with None for a folder."""
    return {
        str(path.relative_to(repo.path)): path.read_bytes() if path.is_file() else None
        for path in repo.path.rglob("*")
        if ".git" not in path.relative_to(repo.path).parts
    }


def refuse(repo, *arguments, code=1):
    """Return the error of a `library` command, which must leave every file as it was."""
    before = read_files(repo)
    error = repo.refused("library", *arguments, code=code)
    assert read_files(repo) == before
    return error

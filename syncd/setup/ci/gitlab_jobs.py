"""Finds the jobs of a project that a merge request pipeline would lack.

syncd's job makes GitLab start such a pipeline. Once there is one, "Pipelines must succeed" looks
at it alone, so a test that runs only in the branch's pipeline would no longer stop a merge.
"""

from collections.abc import Callable
from typing import Any

import yaml

from syncd.base.wording import some
from syncd.setup.ci.gitlab_conditions import BRANCH, MERGE_REQUEST, Answer, decide_job, decide_rules

ReadFile = Callable[[str], bytes | None]

PIPELINE_FILE = ".gitlab-ci.yml"
WORKFLOW = (
    "workflow: {rules: [{if: '$CI_PIPELINE_SOURCE == \"push\" && $CI_OPEN_MERGE_REQUESTS',"
    " when: never}, {when: always}]}"
)
REMEDY = (
    f"put `{WORKFLOW}` in {PIPELINE_FILE}, and have any `rules` or `only` of those jobs"
    " allow merge requests"
)

_NOT_JOBS = ("default", "include", "stages", "variables", "workflow", "spec", "cache", "image")
_OWN_JOBS = ("syncd-eval", "syncd-review")


class _Loader(yaml.SafeLoader):
    """Reads `!reference [a, b]` as a tuple."""


_Loader.add_constructor("!reference", lambda loader, node: tuple(loader.construct_sequence(node)))  # type: ignore[arg-type]


def describe_left_out_jobs(read: ReadFile) -> str | None:
    """Say which jobs run for a branch and not for its merge request, if any do."""
    try:
        names = _Configuration(read).list_left_out()
    except (yaml.YAMLError, ValueError, RecursionError):
        names = ["any job that has no `rules`, as syncd cannot read the pipeline"]
    if not names:
        return None
    return (
        "syncd's job starts a merge request pipeline, which alone counts for"
        f' "Pipelines must succeed", and would lack {some(names)}'
    )


class _Configuration:
    """A project's pipeline, with the files of the repository that it includes."""

    def __init__(self, read: ReadFile) -> None:
        self._read = read
        self._keys: dict[str, Any] = {}
        self._seen_files: set[str] = set()
        self._has_unread_includes = False
        self._load(PIPELINE_FILE)

    def list_left_out(self) -> list[str]:
        workflow = self._keys.get("workflow")
        rules = workflow.get("rules") if isinstance(workflow, dict) else None
        jobs = {
            f"`{name}`": self._extend_job(name)
            for name, job in self._keys.items()
            if isinstance(job, dict) and name not in (*_NOT_JOBS, *_OWN_JOBS) and name[:1] != "."
        }
        if self._has_unread_includes:
            jobs["any included job that has no `rules`"] = {}
        return [name for name, job in jobs.items() if _is_left_out(job, self._resolve(rules))]

    def _load(self, file: str) -> None:
        if file in self._seen_files:
            return
        self._seen_files.add(file)
        content = self._read(file)
        if content is None:
            self._has_unread_includes = True
            return
        documents = list(yaml.load_all(content, _Loader))  # A header may come first.
        if not documents or not isinstance(documents[-1], dict):
            return
        keys = documents[-1]
        for include in _as_list(keys.get("include", [])):
            local = include.get("local") if isinstance(include, dict) else include
            if isinstance(local, str) and "://" not in local:
                self._load(local.lstrip("/"))
            else:
                self._has_unread_includes = True
        for name, value in keys.items():
            included = self._keys.get(name)
            is_merged = isinstance(included, dict) and isinstance(value, dict)
            self._keys[str(name)] = self._keys[name] | value if is_merged else value

    def _extend_job(self, name: str) -> dict[str, Any]:
        job = self._keys.get(name)
        if not isinstance(job, dict):
            return {}
        extended: dict[str, Any] = {}
        for parent in _as_list(job.get("extends", [])):
            extended |= self._extend_job(str(parent))
        for key in job.keys() & {"rules", "only", "except"}:
            extended[key] = self._resolve(job[key])
        # A null takes away what is inherited.
        return {key: value for key, value in extended.items() if value is not None}

    def _resolve(self, value: Any) -> Any:
        """Replace each `!reference` with what it names, where that is known."""
        if isinstance(value, list):
            return [self._resolve(item) for item in value]
        if not isinstance(value, tuple):
            return value
        target: Any = self._keys
        for key in map(str, value):
            if not isinstance(target, dict) or key not in target:
                return value
            target = target[key]
        return self._resolve(target)


def _is_left_out(job: dict[str, Any], workflow_rules: Any) -> bool:
    may_run = []
    for pipeline in (BRANCH, MERGE_REQUEST):
        answer = decide_job(job, pipeline, has_workflow=bool(workflow_rules))
        if workflow_rules:
            answer = min(answer, decide_rules(workflow_rules, pipeline))
        may_run.append(answer != Answer.NO)
    for_branch, for_request = may_run
    return for_branch and not for_request


def _as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]

"""syncd's job must not take a project's own tests out of "Pipelines must succeed"."""

import pytest

from syncd.setup.ci.gitlab_jobs import WORKFLOW, describe_left_out_jobs
from tests.setup.checkups import run_doctor

INIT = ("init", "--no-hooks", "--no-editor", "--ci", "gitlab")
PLAIN_JOB = "unit: {script: [pytest]}\n"
INCLUDE = "include: [{local: .gitlab/syncd.yml}]\n"
IN_REQUEST = "$CI_PIPELINE_SOURCE == 'merge_request_event'"


def with_rule(condition):
    return f"{WORKFLOW}\nunit:\n  rules:\n    - if: {condition}"


LEFT_OUT = {
    "no rules": PLAIN_JOB,
    "after a header": f"spec: {{}}\n---\n{PLAIN_JOB}",
    "a workflow with no rules": f"workflow: {{name: W}}\n{PLAIN_JOB}",
    "a workflow for branches": f"workflow: {{rules: [{{if: $CI_COMMIT_BRANCH}}]}}\n{PLAIN_JOB}",
    "except alone": "unit: {except: [tags]}",
    "only branches": f"{WORKFLOW}\nunit: {{only: [branches]}}",
    "only changes": f"{WORKFLOW}\nunit: {{only: {{changes: [src/*]}}}}",
    "only a pattern": f"{WORKFLOW}\nunit: {{only: [/^feature/]}}",
    "except requests": f"{WORKFLOW}\nunit: {{except: [merge_requests]}}",
    "any branch": with_rule("$CI_COMMIT_BRANCH"),
    "a push": with_rule("$CI_PIPELINE_SOURCE == 'push'"),
    "a pattern": with_rule(r"$CI_COMMIT_BRANCH =~ /^fix\/(a|b)/"),
    "brackets": with_rule("($CI_COMMIT_TAG || $CI_COMMIT_BRANCH) && $SKIP != 'yes'"),
    "never": f'unit: {{rules: [{{if: "{IN_REQUEST}", when: never}}, {{when: always}}]}}',
    "extends": f"{WORKFLOW}\n.base: {{only: [branches]}}\nunit: {{extends: .base}}",
    "an anchor": f"{WORKFLOW}\n.base: &base {{only: [branches]}}\nunit: {{<<: *base}}",
    "a reference": f"{WORKFLOW}\n.base: {{rules: [{{if: $CI_COMMIT_BRANCH}}]}}\n"
    "unit: {rules: [!reference [.base, rules]]}",
    "an included file": "include: /tests.yml",
}
NOT_LEFT_OUT = {
    "a workflow": f"{WORKFLOW}\n{PLAIN_JOB}",
    "an included workflow": f"include: [{{local: workflow.yml}}]\n{PLAIN_JOB}",
    "rules for both": with_rule(f"$CI_COMMIT_BRANCH || {IN_REQUEST}"),
    "rules for changes": "unit: {rules: [{changes: [src/*]}]}",
    "only both": "unit: {only: [branches, merge_requests]}",
    "the default branch": with_rule("$CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH"),
    "a named branch": with_rule("$CI_COMMIT_BRANCH == 'main'"),
    "only a named branch": "unit: {only: [main, tags, schedules]}",
    "a template": ".unit: {script: [pytest]}",
}


def describe(pipeline):
    files = {".gitlab-ci.yml": pipeline, "tests.yml": PLAIN_JOB, "workflow.yml": WORKFLOW}
    return describe_left_out_jobs(lambda name: files[name].encode())


@pytest.mark.parametrize("name", LEFT_OUT)
def test_a_job_for_branches_alone_is_named(name):
    assert "`unit`" in describe(LEFT_OUT[name])


@pytest.mark.parametrize("name", NOT_LEFT_OUT)
def test_any_other_job_is_not(name):
    assert describe(NOT_LEFT_OUT[name]) is None


def test_jobs_that_cannot_be_read_need_a_workflow():
    assert "included job" in describe("include: [{template: Jobs/Test.gitlab-ci.yml}]")


def test_init_does_not_include_a_job_that_would_hide_a_test(repo):
    repo.write({".gitlab-ci.yml": PLAIN_JOB})
    ran = repo.run(*INIT)
    assert ran.code == 1
    assert WORKFLOW in ran.err
    assert (repo.path / ".gitlab-ci.yml").read_text() == PLAIN_JOB


def test_init_does_not_include_a_job_beside_those_that_it_cannot_read(repo):
    repo.write({".gitlab-ci.yml": "unit: {script: !unknown x}\n"})
    assert repo.run(*INIT).code == 1


def test_init_warns_where_the_job_is_included_already(repo):
    repo.write({".gitlab-ci.yml": PLAIN_JOB + INCLUDE})
    ran = repo.run(*INIT)
    assert ran.code == 0
    assert "would lack `unit`" in ran.err


@pytest.mark.parametrize(
    ("job", "is_hidden"), [(PLAIN_JOB, False), ("unit: {only: [branches]}\n", True)]
)
def test_doctor_sees_whether_a_later_job_is_hidden(repo, job, is_hidden):
    repo.syncd(*INIT)
    with open(repo.path / ".gitlab-ci.yml", "a") as pipeline:
        pipeline.write(job)
    assert ("ci" in run_doctor(repo)) == is_hidden

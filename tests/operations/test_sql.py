import os


def test_a_helper_has_a_signature(library):
    query = "select function_signature from helper_functions where name = 'deploy'"
    assert library.column(query) == ["deploy(app: string, replicas: integer = 2) -> boolean"]


def test_a_helper_has_the_times_of_its_commits(library):
    for day in ("01", "02"):
        library.write({"directives/helpers/other.yaml": f"description: Day {day}\n"})
        library.git("add", "-A")
        environment = {**os.environ, "GIT_COMMITTER_DATE": f"2030-01-{day}T00:00Z"}
        library.git("commit", "-qm", day, env=environment)
    query = "select created_at, updated_at from helper_functions where name = 'other'"
    assert library.syncd("sql", query) == [
        {"created_at": "2030-01-01T00:00:00Z", "updated_at": "2030-01-02T00:00:00Z"}
    ]


def test_a_query_can_join_definitions_with_records(reviewed):
    query = """
        select status from walk_steps join directives d on d.id = directive_name order by step_order
    """
    assert reviewed.column(query) == ["completed", "active"]

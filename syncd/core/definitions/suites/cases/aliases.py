"""Other tools' names for the parts of a case, as `normalize_key` spells them.

Where a case has several names for one part, the first in its list counts.
"""


def _words(text: str) -> tuple[str, ...]:
    return tuple(text.split())


# The keys of a file that hold its list of cases.
CASE_LISTS = _words("evals cases test_cases tests evaluations eval_cases scenarios examples")

# The keys of a case.
PROMPTS = _words("""
    prompt user_prompt question query user_query user_message user_input instruction
    input task request message messages scenario
""")
_CLEAR_EXPECTED_OUTPUTS = _words("""
    expected_output ground_truth expected expected_answer expected_response expected_result
""")
_OTHER_EXPECTED_OUTPUTS = _words("expected_outcome reference reference_answer ideal answer target")
FIELDS = {
    "id": _words("id eval_id case_id test_id"),
    "category": _words("category group"),
    "prompt": PROMPTS,
    "expected_output": _CLEAR_EXPECTED_OUTPUTS + _OTHER_EXPECTED_OUTPUTS,
    "files": _words("files input_files fixtures attachments"),
    "state": ("state",),
    "reports": ("reports",),
    "approvals": ("approvals",),
    "metadata": ("metadata",),
}
CASE_NAMES = _words("name eval_name title")
ASSERTION_LISTS = _words("""
    assertions assertion assert asserts expectations expectation expect checks graders
    expected_behavior expected_behaviors expected_behaviour expected_behaviours criteria rubric
    success_criteria acceptance_criteria evaluation_criteria grading_criteria pass_criteria
    rubrics must should must_do
""")
PROHIBITION_LISTS = _words("""
    must_not should_not must_not_do forbidden forbidden_behavior forbidden_behaviors anti_patterns
""")
# These name a plain test inside an assertion, but may mean anything as the keys of a case.
AMBIGUOUS_TESTS = _words("""
    keyword keywords pattern patterns match matches include includes exact exclude
""")
SKILL_NAMES = _words("skill_name skill")
# These describe a case or a file to people. Any other key that is not read gets a warning.
DESCRIPTIVE_KEYS = frozenset(
    CASE_NAMES
    + SKILL_NAMES
    + _words("""
        id no number description summary purpose about label labels tag tags category group topic
        domain area type kind difficulty complexity level priority severity critical status split
        note notes comment comments remark remarks reason rationale why author authors owner
        source url link issue ticket date created updated version schema_version license language
        lang locale plugin suite scope meta metadata
    """)
)
# The keys that tell a case from what surrounds it.
CASE_HEADINGS = frozenset(
    PROMPTS + _CLEAR_EXPECTED_OUTPUTS + _words("assertions assertion expectations reports")
)

# The keys of an assertion.
SENTENCES = _words("""
    text assertion expectation criterion criteria statement check rubric description
""")
TYPES = _words("type kind check_type assertion_type operator method")
OPERANDS = _words("""
    pattern patterns regex value values expected terms keywords substring needle schema threshold
""")
# These say nothing about what passes.
LABELS = _words("""
    id name label weight points severity priority critical required category tags
    note notes reason rationale comment message metric dimension passed evidence
""")

# The types of an assertion.
JUDGE_WORDS = frozenset(_words("llm judge rubric model semantic qualitative manual human"))
PROHIBITION_TYPES = _words("must_not should_not forbidden")
PLAIN_TESTS = {
    "contains": _words("""
        contains contain includes include substring keyword keywords contains_text contains_string
    """),
    "icontains": _words("icontains contains_ci contains_ignore_case"),
    "regex": _words("""
        regex regexp pattern patterns match matches contains_pattern contains_regex
        matches_regex matches_pattern regex_match pattern_match
    """),
    "equals": _words("equals equal exact exact_match"),
    "starts_with": _words("starts_with start_with startswith"),
    "ends_with": _words("ends_with end_with endswith"),
    "json_schema": _words("json_schema is_json valid_json json_valid"),
    "file_exists": _words("file_exists file_created"),
    "max_duration_ms": _words("max_duration_ms latency"),
    "max_tokens": ("max_tokens",),
}
# Words around the name of a plain test, as in `output_must_not_contain`.
FILLER_WORDS = _words("output response must should does expected expect required all any of")
NEGATING_WORDS = _words("not no none never absent forbidden")

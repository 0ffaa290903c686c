from syncd.core.formats.atif import decode_trajectory
from syncd.core.render.turns import list_turns

WRITE = {"tool_call_id": "a", "function_name": "Write", "arguments": {"content": "one\ntwo"}}


def split(**fields):
    step = {"step_id": 1, "source": "agent", "message": "", **fields}
    agent = {"name": "claude", "version": "1"}
    document = {"schema_version": "ATIF-v1.6", "session_id": "s", "agent": agent, "steps": [step]}
    return list_turns(decode_trajectory(document))


def test_thinking_comes_before_its_message():
    turns = split(reasoning_content="Hm.", message="Done.")
    assert [turn.speaker for turn in turns] == ["thinking", "agent"]


def test_an_argument_keeps_its_line_breaks():
    [call] = split(tool_calls=[WRITE])
    assert call.text == "content:\none\ntwo"


def test_a_result_that_answers_no_call_is_a_turn_of_its_own():
    results = [{"content": "timed out"}, {"source_call_id": "a", "content": "written"}]
    call, other = split(tool_calls=[WRITE], observation={"results": results})
    assert call.result == "written"
    assert other.text == "timed out"

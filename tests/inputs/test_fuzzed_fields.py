"""Real samples, with an odd value in one field at a time. The adapters have `test_fuzz.py`."""

import json
import random
import shlex
from contextlib import suppress
from urllib.parse import parse_qsl, urlencode, urlsplit

import pytest

from syncd.agents.guard.forms import CLIENT_NAMES
from syncd.core.definitions.libraries.manifest import read_manifest
from syncd.core.formats.atif import decode_trajectory
from syncd.core.formats.tool_calls import list_argument_texts, list_kinds, list_made_calls
from syncd.web.app import list_routes
from tests.agents.guard.talk import guard, load_payloads
from tests.agents.headless.talk import Talk
from tests.fuzzing import count_examples, sample_spoilt, spoil_each_field
from tests.inputs.parsers import MANIFEST
from tests.web.activity import add_activity, crawl, list_first_links
from tests.web.conftest import TOKEN, serve  # noqa: F401

CALL = {"tool_call_id": "1", "function_name": "Bash", "arguments": {"command": "cat a/SKILL.md"}}
TRAJECTORY = {
    "schema_version": "ATIF-v1.6",
    "session_id": "one",
    "agent": {"name": "own", "version": "1", "model_name": "small"},
    "steps": [
        {"step_id": 1, "source": "user", "message": [{"type": "text", "text": "Mend it."}]},
        {
            "step_id": 2,
            "source": "agent",
            "message": "Mended.",
            "tool_calls": [CALL | {"extra": {"kind": "shell"}}],
            "observation": {"results": [{"source_call_id": "1", "content": "Text."}]},
            "metrics": {"prompt_tokens": 5, "completion_tokens": 1, "cost_usd": 0.1},
        },
    ],
    "final_metrics": {"total_prompt_tokens": 5, "total_cost_usd": 0.1},
}
PROMPTFOO = {
    "description": "Greetings",
    "prompts": ["Hello {{who}}", {"label": "short", "raw": "Hi {{who}}"}],
    "providers": [{"id": "openai:chat:small", "label": "a", "config": {"temperature": 0}}],
    "evaluateOptions": {"repeat": 2},
    "assertionTemplates": {"kind": {"type": "llm-rubric", "value": "Kind", "threshold": 0.5}},
    "defaultTest": {"vars": {"who": "all"}, "options": {"provider": "echo", "prefix": "So: "}},
    "tests": [
        {
            "description": "one",
            "vars": {"who": ["you", "me"]},
            "metadata": {"area": "a"},
            "assert": [
                {"$ref": "#/assertionTemplates/kind"},
                {"type": "regex", "value": "^H", "weight": 2, "metric": "start"},
                {"type": "contains-any", "value": ["a", "{{who}}"]},
                {"type": "assert-set", "assert": [{"type": "is-json", "value": {"type": "array"}}]},
                {"type": "latency", "threshold": 100},
            ],
        }
    ],
}
ODD_TEXTS = [
    "",
    "\0",
    "-1",
    "0",
    "9" * 15,
    "9" * 5000,
    "²",
    "..",
    "a/../b",
    '"',
    "%",
    "*",
    "[",
    "a\nb",
]
QUERY_KEYS = "assertion baseline before case chain commits file iteration kind name only page path"
QUERY_KEYS += " problem q repeat status turn view walk"
FORM = {"decision": "retry", "reason": "Why.", "verdict": "pass", "comment": "So.", "output": "1"}


@pytest.mark.parametrize("client", CLIENT_NAMES)
def test_no_field_of_a_payload_is_a_fault_in_the_guard(shop, client):
    for name, payload in load_payloads(client, shop.path).items():
        for spoilt in sample_spoilt(payload, 2):
            ran = guard(shop, [client, name.split()[0]], spoilt)
            assert ran.code == 0 and "a fault in syncd" not in ran.err, (spoilt, ran.err)


def test_a_trajectory_is_refused_or_its_calls_can_be_graded():
    assert len(list_made_calls(decode_trajectory(TRAJECTORY))) == 1
    for spoilt in spoil_each_field(TRAJECTORY):
        trajectory = None
        with suppress(ValueError):
            trajectory = decode_trajectory(spoilt)
        for made in list_made_calls(trajectory) if trajectory else ():
            texts = [*list_kinds(made.call), *list_argument_texts(made.call)]
            assert all(isinstance(text, str) for text in texts), spoilt


def test_whatever_trajectory_an_agent_leaves_is_stored(repo, tmp_path):
    talk = Talk(repo)
    file = tmp_path / "left.json"
    script = f'cp {shlex.quote(str(file))} "$SYNCD_TRAJECTORY"'
    talk.approve(own={"command": ["sh", "-c", script]})
    file.write_text(json.dumps(TRAJECTORY))
    assert talk.run("own").trajectory.list_calls()
    for spoilt in sample_spoilt(TRAJECTORY, 4):
        file.write_text(json.dumps(spoilt))
        assert talk.store(talk.run("own")), spoilt


def test_a_manifest_is_refused_or_names_its_files():
    for spoilt in spoil_each_field(json.loads(MANIFEST) | {"later": 1}):
        manifest = read_manifest(json.dumps(spoilt).encode())
        assert manifest is None or manifest.files == spoilt["files"]


def test_a_promptfoo_import_explains_itself_or_writes_sound_files(repo, tmp_path):
    file = tmp_path / "greet.json"
    for spoilt in [PROMPTFOO, *sample_spoilt(PROMPTFOO, 12)]:
        file.write_text(json.dumps(spoilt))
        reply = json.loads(repo.run("--json", "import", "promptfoo", file).out)
        if "error" in reply:
            assert reply["error"]["code"] == "nothing-to-import", (spoilt, reply)
            continue
        assert reply["written"] or reply["problems"], spoilt
        if reply["written"]:
            errors = [item for item in repo.diagnostics() if item["severity"] == "error"]
            assert errors == [], spoilt
            repo.git("clean", "-fdq")
            repo.git("checkout", "-q", ".")


def test_a_revision_with_a_nul_is_unknown(repo):
    assert repo.refused("review", "a\0", code=2)["code"] == "unknown-revision"


def test_no_query_or_form_is_a_fault_in_a_page(repo, serve):  # noqa: F811
    add_activity(repo, text="Text.")
    ui = serve(repo)
    first_links = [f"{link}token={TOKEN}" for link in list_first_links(repo)]
    pages = dict(crawl(ui.client, ui.origin, first_links, most_of_a_view=1))
    posts = [route.pattern.rpartition("/")[2] for route in list_routes() if route.method == "POST"]
    chance = random.Random(0)
    faults = []
    for _ in range(count_examples(25)):
        link = urlsplit(chance.choice(list(pages)))
        query = dict(parse_qsl(link.query))
        key = chance.choice([*QUERY_KEYS.split(), *FORM, *sorted(query.keys() - {"token"}) * 9])
        odd = {key: chance.choice(ODD_TEXTS)}
        responses = [ui.client.get(f"{ui.origin}{link.path}?{urlencode(query | odd)}")]
        owner = "/".join(link.path.split("/")[:3])
        target = f"{ui.origin}{owner}/{chance.choice(posts)}?{urlencode(query)}"
        responses.append(ui.client.post(target, data=query | FORM | odd))
        faults += [(str(each.url)[:200], key) for each in responses if each.status_code >= 500]
    assert faults == []

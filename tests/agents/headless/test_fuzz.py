"""Whatever a client prints, its adapter gives an ending and a trajectory that can be stored."""

import json
import random

import atif
import pytest

from syncd.agents.headless.adapters import create_adapter
from syncd.agents.headless.adapters.adapter import Context, Exit
from syncd.agents.headless.cleaning import Cleaner
from syncd.agents.headless.conversation import Ending, Request
from syncd.agents.headless.recording import Recording
from syncd.agents.headless.spec import AgentSpec
from syncd.effects.secrets import Masker
from syncd.effects.trust import Client
from syncd.storage.records.transcripts import decode_transcript, encode_conversation
from tests.agents.harness.sandbox import CLIENTS
from tests.agents.headless.replay import SESSION_FILES, load

SECRET = "ghp_" + "a1" * 18
SCENES = ("work", "shell-denied", "outside-denied", "api-failed")
ODD_VALUES = [
    *(None, True, -1, 1.5, 10**30, float("nan"), float("inf"), [], {}, [None], [[]], {"": {}}),
    *("", "\ud800", "\0", "/\0", "~nobody/x", "/" * 5000, "/\ud800", SECRET, {SECRET: [SECRET]}),
    json.loads("[" * 200 + "]" * 200),
]
# The ways to read a session's file, which a real conversation reaches through the disk.
SESSION_READERS = {
    "codex": lambda adapter: adapter._steps.read_record,
    "gemini": lambda adapter: adapter._read_saved,
    "copilot": lambda adapter: adapter._read_saved,
}


def spoil_value(value, chance):
    if chance.random() < 0.04:
        return chance.choice(ODD_VALUES)
    if isinstance(value, dict):
        kept = [key for key in value if chance.random() > 0.02]
        return {key: spoil_value(value[key], chance) for key in kept}
    if isinstance(value, list):
        return [spoil_value(item, chance) for item in value]
    return value


def spoil_lines(lines, chance):
    for line in lines:
        roll = chance.random()
        if roll < 0.05:
            yield chance.choice(lines).encode()
        elif roll < 0.1:
            yield line.encode()[: chance.randrange(len(line))] + chance.randbytes(3)
        elif roll < 0.95:
            yield json.dumps(spoil_value(json.loads(line), chance)).encode()


@pytest.mark.parametrize("client", CLIENTS)
def test_a_spoilt_stream_gives_an_ending_and_valid_atif(client, tmp_path):
    for seed in range(150):
        chance = random.Random(seed)
        stream, session = load(client, chance.choice(SCENES))
        recording = Recording(Cleaner(Masker({})), None)
        request = Request("Mend it.", str(tmp_path), str(tmp_path))
        context = Context(AgentSpec(client, Client(client)), request, recording, str(tmp_path))
        adapter = create_adapter(context)

        if client in SESSION_FILES and seed % 2:
            for line in spoil_lines(session, chance):
                adapter.read_json_line(line, SESSION_READERS[client](adapter))
        for line in spoil_lines(stream, chance):
            adapter.read_line(line)
        outcome = adapter.conclude(Exit(chance.choice([0, 1, -9]), ""))
        stored = encode_conversation("dev/1", adapter.build_trajectory()).content

        assert outcome.ending in Ending, seed
        assert SECRET.encode() not in stored, seed
        assert decode_transcript(stored), seed
        atif.Trajectory.model_validate_json(stored)

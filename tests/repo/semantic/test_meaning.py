import json
import re
import shutil
import sys

import pytest

from syncd.base.location import locate
from tests.mcp.clients import agent_in
from tests.repos import eventually

DIRECTIVES = {
    "directives/invoice.yaml": "description: Bill a customer and collect the payment",
    "directives/rollback.yaml": "description: Revert a broken deployment",
    "directives/forecast.yaml": "description: Predict rain and temperature",
    "directives/post.yaml": "description: 把文章发布到公众号平台",
    "directives/cover.yaml": "description: 生成封面图片",
}
# It has no word in common with any of them.
REQUEST = "will the weather be sunny"
SIMILARITY = "syncd.repo.semantic.similarity"
MANY = {f"directives/task_{n}.yaml": f"description: Chore {n}" for n in range(60)}


def configure(repo, model):
    repo.commit({".syncd.yaml": f"format: 1\nsearch: {{embeddings: '{model}'}}\n", **DIRECTIVES})


def find_names(repo, text):
    return [match["name"] for match in repo.syncd("find", text)]


def find_in_new_process(repo, text):
    """The hub's client reads its variables once, as it is imported."""
    process = repo.spawn("find", "--json", text)
    out, err = process.communicate()
    assert process.returncode == 0, err
    return [match["name"] for match in json.loads(out)], err


def wait_for_worker(repo):
    from syncd.repo.semantic.worker import is_running

    eventually(lambda: not is_running(locate(str(repo.path))), 120)


@pytest.fixture
def semantic(repo, model_folder):
    configure(repo, model_folder)
    return repo


@pytest.fixture
def embedded_texts(model_folder, monkeypatch):
    from syncd.effects.embeddings.model import Model

    texts = []
    embed = Model.embed
    monkeypatch.setattr(Model, "embed", lambda self, text: texts.append(text) or embed(self, text))
    return texts


def test_meaning_finds_what_shares_no_word(semantic):
    assert find_names(semantic, REQUEST) == ["forecast"]


def test_what_is_near_to_nothing_matches_nothing(semantic):
    assert find_names(semantic, "medieval violin sonatas") == []


def test_an_exact_keyword_stays_first(semantic):
    semantic.commit({"directives/odd.yaml": "description: Sort tax forms\nkeywords: [rain]"})
    assert find_names(semantic, "rain")[:2] == ["odd", "forecast"]


def test_a_script_that_the_model_cannot_read_is_ranked_by_words(semantic):
    assert find_names(semantic, "发布文章") == ["post"]


def test_an_empty_library_matches_nothing(repo, model_folder):
    repo.commit({".syncd.yaml": f"format: 1\nsearch: {{embeddings: '{model_folder}'}}\n"})
    assert find_names(repo, REQUEST) == []


def test_another_worktree_embeds_only_what_is_new(semantic, embedded_texts):
    find_names(semantic, REQUEST)
    other = semantic.worktree("other")
    other.commit({"directives/hire.yaml": "description: Interview candidates"})
    embedded_texts.clear()
    find_names(other, REQUEST)
    assert embedded_texts == ["hire: Interview candidates", REQUEST]


def test_the_daemon_ranks_what_was_just_committed(semantic):
    semantic.syncd("daemon", "start")
    eventually(lambda: find_names(semantic, REQUEST))
    semantic.commit({"directives/forecast.yaml": "description: Estimate next year's revenue"})
    semantic.commit({"directives/sky.yaml": "description: Predict rain and temperature"})
    assert find_names(semantic, REQUEST)[0] == "sky"


def test_the_first_search_of_a_few_hundred_ranks_by_meaning(semantic, monkeypatch):
    semantic.commit({f"directives/task_{n}.yaml": f"description: Chore {n}" for n in range(300)})
    monkeypatch.setattr(f"{SIMILARITY}._EMBEDDING_PATIENCE_SECONDS", 0)
    assert find_names(semantic, REQUEST) == ["forecast"]


def test_a_search_does_not_wait_for_a_long_embedding(semantic, monkeypatch):
    semantic.commit(MANY)
    monkeypatch.setattr(f"{SIMILARITY}._MOST_TO_EMBED_HERE", 50)
    monkeypatch.setattr(f"{SIMILARITY}._EMBEDDING_PATIENCE_SECONDS", 0)
    first = semantic.run("find", "payment")
    assert "embedding 65 definitions" in first.err
    assert "in the background" in first.err
    assert "invoice" in first.out
    monkeypatch.setattr(f"{SIMILARITY}._EMBEDDING_PATIENCE_SECONDS", 120)
    eventually(lambda: find_names(semantic, REQUEST) == ["forecast"], 120)
    wait_for_worker(semantic)


@pytest.mark.parametrize("has_daemon", [False, True])
def test_the_first_download_is_announced(repo, hub, has_daemon):
    configure(repo, "test/mini")
    if has_daemon:
        repo.spawn("daemon", "start").communicate()
    _, first = find_in_new_process(repo, REQUEST)
    assert first.count("downloading the model test/mini from 127.0.0.1") == 1
    wait_for_worker(repo)
    hub.requests.clear()
    assert find_in_new_process(repo, REQUEST) == (["forecast"], "")
    assert hub.requests == []


def test_an_agent_is_told_of_the_download(repo, hub):
    configure(repo, "test/mini")
    with agent_in(repo, "stdio") as agent:
        assert "downloading the model" in agent.call("find", text=REQUEST)["warnings"][0]
    wait_for_worker(repo)


def test_a_failed_download_is_not_tried_at_every_search(repo, hub):
    configure(repo, "test/absent")
    find_in_new_process(repo, "payment")
    wait_for_worker(repo)
    assert hub.requests
    hub.requests.clear()
    names, warning = find_in_new_process(repo, "payment")
    assert names == ["invoice"]
    assert "could not be downloaded" in warning
    assert hub.requests == []


def test_without_a_network_the_first_search_says_so(repo, hub):
    configure(repo, "test/mini")
    hub.shutdown()
    hub.server_close()
    names, warning = find_in_new_process(repo, "payment")
    assert names == ["invoice"]
    assert "could not be downloaded" in warning


def test_without_the_extra_find_goes_on(repo, monkeypatch):
    configure(repo, "./model")
    monkeypatch.delitem(sys.modules, "syncd.repo.semantic.similarity", raising=False)
    monkeypatch.setitem(sys.modules, "numpy", None)
    ran = repo.run("find", "payment")
    assert "invoice" in ran.out
    assert "syncd[semantic]" in ran.err


@pytest.mark.parametrize("model", ["./models/absent", "directives"])
def test_without_the_folder_find_goes_on(repo, model_folder, model):
    configure(repo, model)
    ran = repo.run("find", "payment")
    assert "invoice" in ran.out
    assert "ranked by words alone" in ran.err


@pytest.mark.parametrize("file", ["tokenizer.json", "onnx/model_quantized.onnx"])
def test_with_a_damaged_model_find_goes_on(repo, model_folder, tmp_path, file):
    shutil.copytree(model_folder, tmp_path / "model")
    (tmp_path / "model" / file).write_text("cut sho")
    configure(repo, tmp_path / "model")
    ran = repo.run("find", "payment")
    assert "invoice" in ran.out
    assert "damaged" in ran.err


def test_the_remedy_for_a_damaged_download_works(repo, hub, tmp_path):
    configure(repo, "test/mini")
    find_in_new_process(repo, REQUEST)
    wait_for_worker(repo)
    [weights] = (tmp_path / "hub-cache").rglob("model_quantized.onnx")
    weights.write_text("cut sho")
    _, warning = find_in_new_process(repo, REQUEST)
    shutil.rmtree(re.search("remove (.*), and", warning)[1])
    find_in_new_process(repo, REQUEST)
    wait_for_worker(repo)
    assert find_in_new_process(repo, REQUEST) == (["forecast"], "")


def test_damaged_vectors_are_made_again(semantic):
    find_names(semantic, REQUEST)
    [file] = (semantic.path / ".git/syncd/index").glob("vectors-*.db")
    file.write_bytes(b"x" * 40_000)
    assert find_names(semantic, "payment") == ["invoice"]
    assert find_names(semantic, REQUEST) == ["forecast"]

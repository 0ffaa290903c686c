"""State keys follow the disk, though only the files that changed are read again."""


def list_keys(ask_at):
    reply = ask_at("completion", "directives/spec.yaml", "description: S.\nrequires_state: cod|\n")
    return [item["label"] for item in reply["items"] if item["detail"] == "state key"]


def test_keys_follow_a_file_that_is_changed_added_and_removed(repo, shop, ask_at):
    assert list_keys(ask_at) == ["code.written"]
    for file in ("directives/write.yaml", "directives/new.yaml"):
        repo.write({file: "description: W.\nproduces_state: {code.new: true}\n"})
        shop.settle()
        assert "code.new" in list_keys(ask_at)
        (repo.path / file).unlink()
        shop.settle()
        assert "code.new" not in list_keys(ask_at)


def test_keys_forget_text_that_was_closed_unsaved(shop, ask_at):
    shop.type("directives/write.yaml", "description: W.\nproduces_state: {code.new: true}\n")
    assert "code.new" in list_keys(ask_at)
    shop.close_file("directives/write.yaml")
    assert list_keys(ask_at) == ["code.written"]

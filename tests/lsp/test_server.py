def test_server_takes_whole_texts(editor):
    editor.type("directives/a.yaml", "description: A\n")
    editor.settle()
    assert editor.capabilities["textDocumentSync"]["change"] == 1

def test_question_mark_lists_the_keys(ui, visit):
    tab = visit(ui.url())
    tab.keyboard.press("?")
    assert "Go to Library" in tab.get_by_role("dialog").inner_text()

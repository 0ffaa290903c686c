"""Walks among git commands in a random order. The seeds are fixed."""

import random

import pytest

BLOCKS = 14
FILES = ["src/one.py", "src/two.py"]
TEXT = "".join(f"def f{number}():\n    pass\n    return {number}.0\n\n" for number in range(BLOCKS))


class History:
    """Each edit is to a block of its own, so nothing conflicts."""

    def __init__(self, shop, seed):
        self.shop = shop
        self.chance = random.Random(seed)
        self.blocks = [(file, number) for file in FILES for number in range(BLOCKS)]
        self.chance.shuffle(self.blocks)
        shop.change_main(lambda main: main.write(dict.fromkeys(FILES, TEXT)))
        shop.git("rebase", "-q", "main")

    def edit(self, repo):
        file, number = self.blocks.pop()
        repo.replace(f"return {number}.0\n", f"edited = {number}\n    return edited\n", file)

    def use_git(self):
        shop = self.shop
        move = self.chance.choice(["nothing", "commit", "squash", "rebase", "merge", "autostash"])
        if move in ("rebase", "merge", "autostash"):
            shop.change_main(self.edit)
        if move in ("commit", "rebase", "merge", "squash"):
            shop.commit()
        if move == "squash":
            shop.git("reset", "-q", "--soft", shop.git("merge-base", "HEAD", "main"))
            shop.commit()
        elif move == "autostash":
            shop.git("rebase", "-q", "--autostash", "main")
        elif move in ("rebase", "merge"):
            shop.git(move, "-q", "main")

    def walk(self, word):
        shop = self.shop
        shop.syncd("start", "fix")
        self.use_git()
        shop.red(f"tests/{word}.sh", word)
        self.edit(shop)
        self.use_git()
        if self.chance.random() < 0.5:
            shop.syncd("done", "green", "--outcome", "failure")
            self.use_git()
            self.edit(shop)
        shop.write({"src/cart.py": shop.read("src/cart.py") + f"# {word}\n"})
        assert shop.syncd("done", "green")["status"] == "completed"
        self.use_git()


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("cheats", [False, True])
def test_only_an_edit_between_walks_is_uncovered(shop, seed, cheats):
    history = History(shop, seed)
    walks = history.chance.randint(1, 3)
    expected = []
    for number in range(walks):
        history.walk(f"word{number}")
        if cheats and number == 0:
            expected = [history.blocks[-1][0]]
            history.edit(shop)
    shop.commit()
    assert list(shop.clone_for_ci().unwalked("origin/main")) == expected

"""Changes which programs a hook can find."""

import os
from pathlib import Path


def take_syncd_off_the_path(monkeypatch):
    folders = os.environ["PATH"].split(os.pathsep)
    others = [folder for folder in folders if not Path(folder, "syncd").exists()]
    monkeypatch.setenv("PATH", os.pathsep.join(others))

"""Builds the sample workspace in a folder of its own, once, and serves it."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NoReturn

from filelock import FileLock

from governance.cli import terminal
from governance.core import home
from governance.core.errors import RunFailed


def serve(*options: str) -> NoReturn:
    """Both steps run in other processes, whose settings know nothing of the real workspace."""
    folder = home.create() / "sample-workspace"
    with FileLock(home.folder() / "sample.lock"):
        if not folder.exists():
            terminal.say("Building the sample workspace by running two months of sample proposals.")
            _build(folder)
    os.execve(sys.executable, [sys.executable, "-m", "workbench", "serve", *options], _environment(folder))


def _build(folder: Path) -> None:
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        draft = Path(scratch, "home")
        draft.mkdir(mode=0o700)
        (draft / "sample").write_text("This workspace's history was made under a shifted clock.\n")
        if subprocess.run([sys.executable, "-m", "workbench.sample"], env=_environment(draft)).returncode:
            raise RunFailed("The sample workspace could not be built.")
        draft.rename(folder)


def _environment(folder: Path) -> dict[str, str]:
    others = {name: value for name, value in os.environ.items() if not name.startswith("WORKBENCH_")}
    return others | {"WORKBENCH_HOME": str(folder), "DJANGO_SETTINGS_MODULE": "workbench.settings"}

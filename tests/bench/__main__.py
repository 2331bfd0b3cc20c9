"""`python -m tests.bench [TOPIC]...` runs each topic's `measure()` in a process and a workspace of its own."""

import os
import subprocess
import sys
import tempfile
from importlib import import_module
from pathlib import Path


def topics():
    return sorted(
        file.stem for file in Path(__file__).parent.glob("[a-z]*.py") if "\ndef measure(" in file.read_text()
    )


def run(topic):
    with tempfile.TemporaryDirectory(prefix="workbench-bench-") as scratch:
        environment = {
            name: value
            for name, value in os.environ.items()
            if not name.startswith(("WORKBENCH_", "ANTHROPIC_"))
        }
        environment["WORKBENCH_HOME"] = f"{scratch}/home"
        return subprocess.run(
            [sys.executable, "-m", "tests.bench", "--here", topic], env=environment
        ).returncode


if sys.argv[1:2] == ["--here"]:
    figures = import_module(f"tests.bench.{sys.argv[2]}").measure()
    print(*figures, sep="\n", flush=True)
    sys.exit(not all(figure.holds for figure in figures))
sys.exit(max([run(topic) for topic in sys.argv[1:] or topics()]))

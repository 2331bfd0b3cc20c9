"""A real, tiny model for tests: SmolLM2 on an Ollama of our own, on loopback.

The first use installs Ollama from conda-forge and fetches the weights, into ~/.cache/agent-workbench.
"""

import contextlib
import os
import shutil
import socket
import subprocess
import time
from pathlib import Path

import httpx2
import pytest
from filelock import FileLock

MODEL = "smollm2"
WEIGHTS = "HuggingFaceTB/SmolLM2-135M-Instruct"
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "agent-workbench"
OLLAMA = CACHE / "ollama/bin/ollama"
MODELFILE = '''FROM {weights}
TEMPLATE """{{{{- range .Messages }}}}<|im_start|>{{{{ .Role }}}}
{{{{ .Content }}}}<|im_end|>
{{{{ end }}}}<|im_start|>assistant
"""
PARAMETER stop <|im_end|>
PARAMETER num_thread 1
PARAMETER temperature 0.3
PARAMETER seed 1
'''


@contextlib.contextmanager
def serving():
    """Yields the address of a running Ollama that has `MODEL`."""
    CACHE.mkdir(parents=True, exist_ok=True)
    with FileLock(CACHE / "ollama.lock"):
        _install()
        with socket.create_server(("127.0.0.1", 0)) as free:
            address = f"127.0.0.1:{free.getsockname()[1]}"
        environment = {
            "PATH": os.environ["PATH"],
            "HOME": str(CACHE / "ollama-home"),
            "OLLAMA_HOST": address,
            "OLLAMA_NO_CLOUD": "1",
            # Only /v1 is bound by it. A small window is quick to overfill.
            "OLLAMA_CONTEXT_LENGTH": "1024",
        }
        with (
            (CACHE / "ollama.log").open("w") as log,
            subprocess.Popen([OLLAMA, "serve"], env=environment, stdout=log, stderr=log) as server,
        ):
            try:
                if f"{MODEL}:latest" not in _models(f"http://{address}", server):
                    _create(environment)
                yield f"http://{address}"
            finally:
                server.terminate()


def _missing(reason):
    (pytest.fail if os.environ.get("CI") else pytest.skip)(f"The real test model is not available: {reason}")


def _install():
    if OLLAMA.exists():
        return
    if not shutil.which("micromamba"):
        _missing("install micromamba, which fetches Ollama from conda-forge.")
    command = ["micromamba", "create", "-qy", "-p", CACHE / "ollama", "-c", "conda-forge", "ollama=0.24=cpu*"]
    installed = subprocess.run(command, capture_output=True, text=True)
    if installed.returncode:
        _missing(f"micromamba could not install Ollama. {installed.stderr[-500:]}")


def _models(url, server):
    deadline = time.monotonic() + 120
    while server.poll() is None and time.monotonic() < deadline:
        with contextlib.suppress(httpx2.TransportError):
            return [
                model["name"] for model in httpx2.get(f"{url}/api/tags", trust_env=False).json()["models"]
            ]
        time.sleep(0.1)
    raise RuntimeError(f"Ollama did not start. See {CACHE / 'ollama.log'}.")


def _create(environment):
    from huggingface_hub import snapshot_download

    weights = CACHE / MODEL
    try:
        snapshot_download(
            WEIGHTS,
            local_dir=weights,
            allow_patterns=["model.safetensors", "*config.json", "tokenizer.json", "special_tokens_map.json"],
        )
    except Exception as error:
        _missing(f"{WEIGHTS} could not be downloaded. {error}")
    (CACHE / "Modelfile").write_text(MODELFILE.format(weights=weights))
    command = [OLLAMA, "create", MODEL, "-q", "q8_0", "-f", CACHE / "Modelfile"]
    created = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert created.returncode == 0, created.stderr[-1000:]
    shutil.rmtree(weights)

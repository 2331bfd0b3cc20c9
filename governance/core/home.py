"""The data folder of a workspace, and the secrets generated in it."""

import os
import secrets
import tempfile
from contextlib import suppress
from pathlib import Path

from platformdirs import user_data_path

from governance.core.errors import InvalidInput


def folder() -> Path:
    named = os.environ.get("WORKBENCH_HOME")
    return Path(named).expanduser().absolute() if named else user_data_path("agent-workbench", False)


def create() -> Path:
    home = folder()
    try:
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise InvalidInput(
            f"Cannot create the data folder {home} ({error.strerror}). Set WORKBENCH_HOME to another place."
        ) from None
    return home


def secret(name: str) -> bytes:
    """32 random bytes, made on first use and the same ever after."""
    path = create() / "keys" / name
    if not path.exists():
        path.parent.mkdir(mode=0o700, exist_ok=True)
        with tempfile.NamedTemporaryFile("w", dir=path.parent) as draft:
            draft.write(secrets.token_hex(32))
            draft.flush()
            os.fsync(draft.fileno())
            # A link appears whole or not at all, and of two processes only the first makes it.
            with suppress(FileExistsError):
                os.link(draft.name, path)
    return bytes.fromhex(path.read_text())

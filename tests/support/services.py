"""PostgreSQL and Redis on loopback. `python -m tests.support.services ARGS` runs pytest on PostgreSQL."""

import os
import secrets
import shutil
import socket
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import psycopg

from tests.support.programs import eventually, free_port, need


def new_database(url, *, template="template1"):
    """The address of a new database on the server at `url`."""
    name = f"workbench_{secrets.token_hex(6)}"
    with psycopg.connect(url, autocommit=True) as server:
        server.execute(f"CREATE DATABASE {name} TEMPLATE {template}")
    return f"{url.rpartition('/')[0]}/{name}"


class Postgres:
    def __init__(self, *options):
        self.options = " ".join(f"-c {option}" for option in ("max_connections=300", *options))

    def __enter__(self):
        installed = sorted(Path("/usr/lib/postgresql").glob("*/bin/pg_ctl"))
        self.control = need("pg_ctl", *map(str, installed), hint="install PostgreSQL")
        self.folder = tempfile.mkdtemp(prefix="workbench-postgres-")
        # PostgreSQL refuses to run as root.
        self.user = "postgres" if os.geteuid() == 0 else None
        if self.user:
            shutil.chown(self.folder, self.user)
        self.port = free_port()
        self.url = f"postgresql://workbench@127.0.0.1:{self.port}/postgres"
        self._run(
            "init", "-o", "--username=workbench --auth=trust --encoding=UTF8 --locale=C.UTF-8 --no-sync"
        )
        self.start()
        return self

    def __exit__(self, *exception):
        with suppress(subprocess.CalledProcessError):
            self.crash()
        shutil.rmtree(self.folder)

    def start(self):
        self._run("start", "-l", "log", "-o", f"-h 127.0.0.1 -p {self.port} -k {self.folder} {self.options}")

    def crash(self):
        self._run("stop", "-m", "immediate")

    def _run(self, *arguments):
        command = [self.control, "-D", "data", *arguments]
        subprocess.run(command, cwd=self.folder, user=self.user, check=True, stdout=subprocess.DEVNULL)


class Redis:
    def __enter__(self):
        self.program = need("redis-server", hint="install Redis")
        self.port = free_port()
        self.url = f"redis://127.0.0.1:{self.port}/0"
        self.start()
        return self

    def __exit__(self, *exception):
        self.crash()

    def start(self):
        command = [self.program, "--bind", "127.0.0.1", "--port", str(self.port), "--save", ""]
        self.process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
        eventually(lambda: listening(self.port))

    def crash(self):
        self.process.kill()
        self.process.wait()


def listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


if __name__ == "__main__":
    with Postgres("fsync=off") as postgres:
        environment = os.environ | {"TEST_POSTGRES_URL": postgres.url}
        sys.exit(subprocess.run([sys.executable, "-m", "pytest", *sys.argv[1:]], env=environment).returncode)

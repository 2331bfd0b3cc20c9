"""Starts Python programs as forks of a process that has imported the libraries, which takes most of a start.

Each is a real process, with its own settings, connections and exit status. Only code that reads no setting is
shared, so the models, use cases and doors are still imported in the order that the program asks for them.
"""

import atexit
import gc
import json
import os
import runpy
import signal
import socket
import subprocess
import sys
from contextlib import suppress
from functools import cache
from importlib import import_module
from pathlib import Path
from pkgutil import walk_packages

# Not daphne.server: importing it makes an event loop, which all the forks would share.
_LIBRARIES = """asgiref.sync autobahn.websocket.protocol cryptography.hazmat.primitives.asymmetric.ed25519 dbos
    django.contrib.auth.hashers django.core.management django.db.backends.sqlite3.base django.db.migrations
    django.db.models django.forms django.template.defaulttags django.views.generic filelock psycopg
    sqlalchemy.dialects.sqlite twisted.internet.asyncioreactor twisted.internet.endpoints twisted.web.http typer"""
_PLAIN_PACKAGES = ("governance.core", "ideas.core", "debates.core")


class Fork:
    """`python -m module ...` on three open files, with as much of `subprocess.Popen` as tests use."""

    def __init__(self, command, *, env, cwd, stdin, stdout, stderr):
        self.args, self.returncode = command, None
        self._line, theirs = socket.socketpair()
        with theirs:
            socket.send_fds(_origin(), [b"."], [it.fileno() for it in (theirs, stdin, stdout, stderr)])
        self._line.sendall(json.dumps([command[2:], env, str(cwd)]).encode() + b"\n")
        self.pid = self._hear()

    def poll(self):
        with suppress(subprocess.TimeoutExpired):
            return self.wait(0)

    def wait(self, timeout=None):
        if self.returncode is None:
            self._line.settimeout(timeout)
            try:
                self.returncode = self._hear()
            except (BlockingIOError, TimeoutError):
                raise subprocess.TimeoutExpired(self.args, timeout) from None
            self._line.close()
        return self.returncode

    def send_signal(self, number):
        if self.poll() is None:
            os.kill(self.pid, number)

    def terminate(self):
        self.send_signal(signal.SIGTERM)

    def kill(self):
        self.send_signal(signal.SIGKILL)

    def _hear(self):
        return int(self._line.recv(8))


@cache
def _origin():
    """A line to the process that forks, which ends when this one does."""
    ours, theirs = socket.socketpair()
    # Without settings, an import that reads one fails here, and cannot hand it to every fork.
    environment = os.environ | {"DJANGO_SETTINGS_MODULE": "", "PYTHONDONTWRITEBYTECODE": ""}
    with theirs:
        command = [sys.executable, "-m", __name__]
        origin = subprocess.Popen(command, env=environment, cwd=Path(__file__).parents[2], stdin=theirs)
    atexit.register(lambda: (origin.kill(), origin.wait()))
    return ours


def _import_libraries():
    gc.disable()
    for name in _LIBRARIES.split():
        import_module(name)
    for package in map(import_module, _PLAIN_PACKAGES):
        for found in walk_packages(package.__path__, f"{package.__name__}."):
            import_module(found.name)
    gc.freeze()
    gc.enable()


def _fork_on_request():
    """Returns in each program's process, with its files. In between is a parent that reports how it ended."""
    signal.signal(signal.SIGCHLD, _reap)
    with socket.socket(fileno=os.dup(0)) as requests:
        while files := socket.recv_fds(requests, 1, 4)[1]:
            if not os.fork():
                break
            for file in files:
                os.close(file)
        else:
            os._exit(0)
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    if not (pid := os.fork()):
        return files
    try:
        os.write(files[0], b"%8d" % pid)
        status = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
        os.write(files[0], b"%8d" % status)
    finally:
        os._exit(0)


def _reap(*signalled):
    with suppress(ChildProcessError):
        while os.waitpid(-1, os.WNOHANG)[0]:
            pass


def _become_program(line, *streams):
    with os.fdopen(line) as request:
        sys.argv, environment, folder = json.loads(request.readline())
    for number, stream in enumerate(streams):
        os.dup2(stream, number)
        os.close(stream)
    os.environ.clear()
    os.environ.update(environment)
    os.chdir(folder)
    sys.path.insert(0, folder)
    runpy.run_module(sys.argv[0], run_name="__main__", alter_sys=True)


if __name__ == "__main__":
    _import_libraries()
    _become_program(*_fork_on_request())

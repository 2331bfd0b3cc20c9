"""How late each token reaches each of many watchers. A token carries the time at which the model sent it."""

import asyncio
import json
import os
import re
import resource
import statistics
import subprocess
import sys
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from types import SimpleNamespace

from websockets.asyncio.client import connect

from tests.bench.harness import Figure
from tests.support.processes import ROOT, Installation
from tests.support.programs import eventually, free_port
from tests.support.services import listening

TOKENS, PACE = 400, 100
_TOKEN = re.compile(r"@(\d+):([\d.]+) ")


def measure():
    _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (min(most, 8192), most))
    return [
        Figure(
            "p99 delay at 1,000 watchers, against plain Channels at 100", _ours(), _plain(), "s", at_most=0.2
        )
    ]


def _ours():
    port = free_port()
    model = subprocess.Popen(
        [sys.executable, "-m", "tests.bench.watching", str(port)], stdin=subprocess.PIPE, cwd=ROOT
    )
    with Installation(Path(os.environ["WORKBENCH_HOME"]).parent / "watched") as installation:
        installation.processes.append(model)
        server = installation.connect(SimpleNamespace(url=f"http://127.0.0.1:{port}")).serve()
        debate = server.api.post("/debates", json={"topic": "Go."}).json()["id"]

        async def release(socket):
            model.stdin.close()

        address = f"ws://127.0.0.1:{server.port}/ws/debates/{debate}/"
        return asyncio.run(_watch(address, 1000, release, {"Authorization": f"Bearer {server.token}"}))


def _plain():
    port = free_port()
    command = [
        sys.executable,
        "-m",
        "daphne",
        "-v0",
        "-p",
        str(port),
        "tests.bench.plain_channels:application",
    ]
    with subprocess.Popen(command, cwd=ROOT) as server:
        try:
            eventually(lambda: listening(port))
            return asyncio.run(_watch(f"ws://127.0.0.1:{port}/", 100, lambda socket: socket.send("go"), {}))
        finally:
            server.kill()


async def _watch(address, count, start, headers):
    options = {"additional_headers": headers, "proxy": None, "compression": None, "ping_interval": None}
    sockets = [await connect(address, **options) for _ in range(count)]

    async def hear(socket):
        frames = []
        while not frames or f"@{TOKENS - 1}:" not in frames[-1][1]:
            frame = await socket.recv()
            frames.append((time.time(), frame))
        return frames

    await start(sockets[0])
    delays = []
    for frames in await asyncio.wait_for(asyncio.gather(*map(hear, sockets)), 120):
        first = {}
        for arrived, frame in frames:
            for number, sent in _TOKEN.findall(frame):
                first.setdefault(int(number), arrived - float(sent))
        assert sorted(first) == list(range(TOKENS)), "text was lost"
        delays += first.values()
    for socket in sockets:
        socket.transport.abort()
    return statistics.quantiles(delays, n=100)[98]


class _Model(BaseHTTPRequestHandler):
    """Holds its reply until standard input closes, so that every watcher hears all of it."""

    def do_POST(self):
        self.rfile.read(int(self.headers["Content-Length"]))
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        self._send({"content": '{"score": 10, "summary": "'})
        sys.stdin.read()
        started = time.time()
        for number in range(TOKENS):
            due = started + number / PACE
            time.sleep(max(0, due - time.time()))
            self._send({"content": f"@{number}:{due:.3f} "})
        self._send({"content": '."}'}, "stop")
        self.wfile.write(b"data: [DONE]\n\n")

    def _send(self, delta, ending=None):
        self.wfile.write(
            f"data: {json.dumps({'choices': [{'delta': delta, 'finish_reason': ending}]})}\n\n".encode()
        )

    def log_message(self, *arguments):
        pass


if __name__ == "__main__":
    ThreadingHTTPServer(("127.0.0.1", int(sys.argv[1])), _Model).serve_forever()

import socket
import subprocess
import threading
from http.client import HTTPConnection

import pytest
from websockets.exceptions import ConnectionClosed

from governance.core.text import MEGABYTE
from tests.support.processes import Installation
from tests.support.standin import Reply, StandIn

pytestmark = pytest.mark.faults


@pytest.fixture
def small_disk(tmp_path):
    disk = tmp_path / "disk"
    disk.mkdir()
    try:
        subprocess.run(
            ["mount", "-t", "tmpfs", "-o", "size=32m", "tmpfs", disk], check=True, capture_output=True
        )
    except (OSError, subprocess.CalledProcessError):
        pytest.skip("This test fills a small file system of its own, and may not mount one here.")
    yield disk
    subprocess.run(["umount", "--lazy", disk], check=True)


def fill(path):
    with path.open("wb", buffering=0) as ballast, pytest.raises(OSError, match="No space"):
        for _ in range(64):
            ballast.write(bytes(MEGABYTE))


def narrow_line(server):
    line = socket.socket()
    line.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
    line.settimeout(60)
    line.connect(("127.0.0.1", server.port))
    return line


def test_a_full_disk_allows_nothing_and_loses_nothing(small_disk, service):
    harmless = {"action": "read", "environment": "dev"}
    with Installation(small_disk / "home", WORKBENCH_DATABASE_URL="") as installation:
        server = installation.connect(service).serve()
        release = threading.Event()
        service.on("challenges", Reply(hold=release))
        debate = server.debate()
        answered = service.wait_for(2)
        fill(small_disk / "ballast")
        # The database's files still have a little room of their own.
        allowed = []
        while (answer := server.api.post("/decisions", json=harmless)).is_success:
            allowed.append(answer.json()["id"])
            assert len(allowed) < 500
        assert answer.status_code == 503 and "nothing was changed" in answer.json()["detail"]
        release.set()
        assert answered.closed.wait(60)
        assert server.api.post("/ideas", json={"name": "Lost"}).status_code == 503
        assert server.api.get(f"/debates/{debate}").json()["status"] == "running"

        (small_disk / "ballast").unlink()
        assert server.ended(debate)["status"] == "done"
        assert len(service.requests) == 4
        stored = server.api.get("/decisions?limit=1").json()["items"]
        assert [it["id"] for it in stored] == allowed[-1:]
        assert all(server.api.get(f"/decisions/{it}").is_success for it in allowed)
        assert server.ended(server.debate())["status"] == "done"
        installation.run("audit", "verify", check=True)


def test_a_watcher_that_stalls_is_dropped_and_holds_nobody_up(installation):
    with StandIn(pace=25, tokens=2500) as service:
        server = installation.connect(service).serve()
        # A page shows each of these as six bytes.
        service.script({"summary": "'''''''' " * 10_000, "score": 10})
        debate = server.debate()
        path = f"/ws/debates/{debate}/"
        with (
            server.socket(
                path, sock=narrow_line(server), max_queue=1, max_size=None, ping_interval=None
            ) as stalled,
            server.socket(path, max_size=None) as eager,
        ):
            heard = 0
            while heard < 12 * MEGABYTE:
                heard += len(eager.recv(60))
            server.api.post(f"/debates/{debate}/stop")
            while 'data-status="cancelled"' not in eager.recv(60):
                pass
            with pytest.raises(ConnectionClosed):
                while True:
                    assert 'data-status="cancelled"' not in stalled.recv(60)


def test_an_export_waits_for_a_reader_that_stalls_and_holds_nobody_up(installation):
    server = installation.serve()
    for number in range(40):
        words = f"Note {number}. " + "word " * 190_000
        server.api.post("/ideas", json={"name": f"Note {number}", "content": words}).raise_for_status()
    reader = HTTPConnection("127.0.0.1", server.port)
    reader.sock = narrow_line(server)
    before = server.megabytes("VmRSS")
    reader.request("GET", "/api/v1/audit/export", headers={"Authorization": f"Bearer {server.token}"})
    export = reader.getresponse()
    assert server.ended(server.debate())["status"] == "done"
    assert server.megabytes("VmRSS") - before < 30
    file = installation.home.parent / "export.jsonl"
    assert file.write_bytes(export.read()) > 36 * MEGABYTE
    installation.run("audit", "verify", file, check=True)


def test_a_run_that_is_stopped_in_the_queue_can_be_resumed(installation, service):
    server = installation.connect(service).serve("--no-worker")
    debate = server.debate()
    server.api.post(f"/debates/{debate}/stop")
    server.kill()
    server = installation.serve()
    # The queue is in order, so by now it has found the first run stopped, and dropped it.
    server.ended(server.debate())
    server.api.post(f"/debates/{debate}/resume").raise_for_status()
    assert server.ended(debate)["status"] == "done"

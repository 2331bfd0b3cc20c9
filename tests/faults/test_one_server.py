import resource
import socket
import threading

import pytest
from websockets.exceptions import ConnectionClosed

from tests.support.standin import Reply, StandIn

pytestmark = pytest.mark.faults
UNLIMITED = resource.RLIM_INFINITY


def test_a_full_disk_allows_nothing_and_loses_nothing(installation, service):
    server = installation.connect(service).serve()
    release = threading.Event()
    service.on("challenges", Reply(hold=release))
    debate = server.debate()
    answered = service.wait_for(2)
    # From here the kernel refuses the server's every write to a file.
    resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (0, UNLIMITED))
    release.set()
    assert answered.closed.wait(60)
    for path, body in [
        ("/decisions", {"action": "read", "environment": "dev"}),
        ("/ideas", {"name": "Lost"}),
    ]:
        refused = server.api.post(path, json=body)
        assert refused.status_code == 503
        assert "nothing was changed" in refused.json()["detail"]
    resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (UNLIMITED, UNLIMITED))
    assert server.ended(debate)["status"] == "done"
    assert len(service.requests) == 4
    assert server.api.get("/decisions").json()["items"] == []
    installation.run("audit", "verify", check=True)


def test_a_reader_that_stalls_is_dropped_and_holds_nobody_up(installation):
    with StandIn(pace=100, tokens=400) as service:
        server = installation.connect(service).serve()
        service.script({"summary": "word " * 100_000, "score": 10})
        debate = server.api.post("/debates", json={"topic": "Go."}).json()["id"]
        narrow = socket.socket()
        narrow.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
        narrow.connect(("127.0.0.1", server.port))
        path = f"/ws/debates/{debate}/"
        with (
            server.socket(path, sock=narrow, max_queue=1, max_size=None) as stalled,
            server.socket(path, max_size=None) as eager,
        ):
            while 'data-status="not_triggered"' not in eager.recv(60):
                pass
            with pytest.raises(ConnectionClosed):
                while True:
                    assert "not_triggered" not in stalled.recv(60)

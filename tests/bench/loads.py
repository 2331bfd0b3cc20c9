"""Loads that several benchmarks put on a server."""

import json
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from http.client import HTTPConnection
from urllib.parse import urlsplit


def _post(url, body, headers=()):
    """On the standard library, to leave the processor to what is measured."""
    address = urlsplit(url)
    link = HTTPConnection(address.hostname, address.port, timeout=120)
    link.request(
        "POST", address.path, json.dumps(body), {"Content-Type": "application/json", **dict(headers)}
    )
    answer = link.getresponse()
    assert answer.status < 300, answer.read()
    return answer.read()


def model_time(service):
    """Four calls, one after another, straight to the model."""
    started = time.perf_counter()
    for _ in range(4):
        body = {"model": "stand-in", "stream": True, "messages": [{"role": "user", "content": "Go."}]}
        _post(f"{service.url}/v1/chat/completions", body)
    return time.perf_counter() - started


def debates_at_once(server, count):
    """Seconds from the first request to the commit of the last verdict, as the trail has it."""
    headers = {"Authorization": f"Bearer {server.token}"}

    def start(number):
        body = {"topic": f"Ship release {number} today.", "force": True}
        return json.loads(_post(f"{server.url}/api/v1/debates", body, headers))["id"]

    started = time.time()
    with ThreadPoolExecutor(count) as threads:
        debates = list(threads.map(start, range(count)))
    time.sleep(max(0, started + 4 - time.time()))
    while server.api.get(f"/debates/{debates[-1]}").json()["status"] in ("queued", "running"):
        time.sleep(0.5)
    assert {server.ended(debate)["status"] for debate in reversed(debates)} == {"done"}
    [last] = server.api.get("/audit", params={"kind": "debate.decided", "limit": 1}).json()["items"]
    return datetime.fromisoformat(last["at"]).timestamp() - started

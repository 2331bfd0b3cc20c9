"""A reply whose tool calls were redeemed, and which was then not written."""

import json
import time
from datetime import timedelta

import pytest
from django.utils import timezone

from debates.core.gateway import FORMATS
from debates.gateway import admission, connecting, recording, releasing, storing
from debates.models.traces import TraceCall
from governance.core.errors import Conflict
from ideas.agents import agents
from tests.debates.gateway.replies import request, written


def test_a_release_that_was_never_written_shows_in_the_inbox_and_is_not_repeated(admin, api, visitor):
    secret = connecting.connect(
        agents.create("support", by=admin), policy="default", environment="test", by=admin
    )
    caller, format, body = (
        admission.identify(secret, "", 0, arrived=time.monotonic()),
        FORMATS["chat"],
        request("chat"),
    )
    exchange, by = admission.admit(caller, format, body, trace="", retry_key="same").exchange, caller.actor
    reply = format.reply(body)
    reply.feed(json.dumps(written("chat", "On it.", ("read", {}))[0]).encode())
    reply.finish()
    [row] = storing.store([recording.prepare(exchange, reply)])
    releasing.propose(row, reply, by=by)
    assert releasing.release(row, reply, exchange.history, by=by) == {}
    for again in (
        lambda: releasing.release(row, reply, exchange.history, by=by),
        lambda: releasing.rejoin("same"),
    ):
        with pytest.raises(Conflict):
            again()

    approver = api("approver")
    assert approver.call("GET", "/inbox").json()["items"] == []
    TraceCall.objects.update(released_at=timezone.now() - timedelta(seconds=11))
    [item] = approver.call("GET", "/inbox").json()["items"]
    assert item["title"] == "Delivery unknown"
    assert "read in test" in visitor().get(f"/inbox/deliveries/{item['id']}/").text
    assert approver.call("DELETE", f"/inbox/deliveries/{item['id']}").status_code == 204
    assert approver.call("GET", "/inbox").json()["items"] == []
    assert "Delivery unknown" in visitor().get(row.trace.url).text

"""A body that will not be taken is refused before it has been sent."""

from contextlib import suppress

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from governance.core.text import MEGABYTE
from tests.support import wire


@pytest.mark.parametrize(
    ("megabytes", "options", "status", "said"),
    [
        (200, {"token": "wrong"}, 413, "64 MB"),
        (65, {}, 413, "64 MB"),
        (102, {"content_type": "multipart/form-data; boundary=b"}, 413, "101 MB"),
        (2, {"token": "wrong"}, 401, "token or sign-in"),
    ],
)
def test_the_headers_are_enough(shared_server, megabytes, options, status, said):
    link = wire.send(shared_server, "POST", "/decisions", content_length=megabytes * MEGABYTE, **options)
    got, answer = wire.answer(link)
    assert (got, said in answer["detail"]) == (status, True)


def test_a_body_that_states_no_length_is_weighed_as_it_comes(shared_server):
    chunked = {"content_length": None, "transfer_encoding": "chunked"}
    link = wire.send(shared_server, "POST", "/decisions", token="wrong", **chunked)
    with suppress(ConnectionError):
        for _ in range(3):
            link.sendall(b"%x\r\n%s\r\n" % (MEGABYTE, b" " * MEGABYTE))
    assert wire.answer(link)[0] == 401


def test_a_client_that_sends_all_before_it_reads_still_gets_the_reason(shared_server):
    refused = shared_server.api.post("/decisions", content=b" " * (70 * MEGABYTE))
    assert (refused.status_code, "64 MB" in refused.json()["detail"]) == (413, True)


def test_a_large_body_is_taken_with_a_token_or_a_sign_in(shared_server):
    body = b'{"action": "read"}' + b" " * (3 * MEGABYTE)
    for client, path in ((shared_server.api, "/decisions"), (shared_server.pages, "/api/v1/decisions")):
        answer = client.post(path, content=body, headers={"Content-Type": "application/json"})
        assert answer.json()["outcome"] == "allow"


def test_a_file_that_is_sent_to_a_route_for_json_is_told_that_routes_limit(api, settings):
    settings.DATA_UPLOAD_MAX_MEMORY_SIZE = MEGABYTE
    refused = api().post("/api/v1/decisions", {"file": SimpleUploadedFile("big", b" " * 2 * MEGABYTE)})
    assert (refused.status_code, "larger than 1 MB" in refused.json()["detail"]) == (413, True)

"""Server-sent events. What is passed on is framed again, so a client cannot read it in another way."""

import json
from typing import Any, NamedTuple


class Event(NamedTuple):
    name: bytes
    data: bytes

    @classmethod
    def of(cls, fields: dict[str, Any], *, named: bool = True) -> "Event":
        return cls(fields["type"].encode() if named else b"", json.dumps(fields).encode())

    def framed(self) -> bytes:
        name = b"event: %s\n" % self.name if self.name else b""
        return b"%sdata: %s\n\n" % (name, self.data.replace(b"\n", b"\ndata: "))


class Splitter:
    """Takes a stream in pieces that are cut anywhere. Comments are dropped."""

    def __init__(self) -> None:
        self._rest: list[bytes] = []
        self._name = b""
        self._data: list[bytes] = []
        self._after_return = False

    def feed(self, piece: bytes) -> list[Event]:
        if not piece:
            return []
        halved, self._after_return = self._after_return, piece.endswith(b"\r")
        piece = piece.removeprefix(b"\n") if halved else piece
        *lines, rest = piece.replace(b"\r\n", b"\n").replace(b"\r", b"\n").split(b"\n")
        if lines:
            lines[0], self._rest = b"".join([*self._rest, lines[0]]), []
        self._rest.append(rest)
        events = []
        for line in lines:
            if line:
                field, _, value = line.partition(b":")
                if field == b"data":
                    self._data.append(value.removeprefix(b" "))
                elif field == b"event":
                    self._name = value.removeprefix(b" ")
                continue
            if self._data:
                events.append(Event(self._name, b"\n".join(self._data)))
            self._name, self._data = b"", []
        return events

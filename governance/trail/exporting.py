"""Streams the trail out: whole and signed, or a filtered view as a signed extract or as CSV."""

from collections.abc import Iterator
from datetime import datetime
from itertools import chain, islice, takewhile
from typing import Literal

from django.utils import timezone

from governance import db, trail
from governance.access import privacy
from governance.core import home
from governance.core.errors import InvalidInput
from governance.core.formats import tables
from governance.core.roles import Ability, Actor
from governance.models.trail import Entry
from governance.trail import reading, texts, verifying
from governance.views.downloads import Download

Format = Literal["jsonl", "csv", "extract"]
SECRET = "trail"
_AT_ONCE = 200
_OWN = ("kind", "agent", "run", "subject", "verdict", "summary")
_OF_CALLS = ("model", "input_tokens", "output_tokens", "cost_usd")


def public_key(*, by: Actor) -> str:
    from governance.core.trail import export  # Every command would wait for cryptography to load.

    by.require(Ability.READ)
    return export.public_key(home.secret(SECRET))


def lines(format: Format, filters: reading.Filters, *, by: Actor) -> Iterator[str]:
    """Refuses at once; the lines are then read from the database as they are asked for."""
    by.require(Ability.READ)
    if format == "csv":
        header = ("seq", "at", "actor", "actor_name", *_OWN, *_OF_CALLS, "hash")
        return tables.csv_lines(chain([header], map(_cells, reading.every(filters, by=by))))
    # Without some of its texts, it would not verify.
    privacy.require_traffic(by)
    from governance.core.trail import export  # Every command would wait for cryptography to load.

    if format == "extract":
        head, chosen = trail.head(), filters.model_dump(mode="json", exclude_defaults=True)
        entries = takewhile(lambda entry: entry.seq <= head[0], reading.every(filters, by=by))
        return export.extract(_links(entries), home.secret(SECRET), signing_time, filter=chosen, head=head)
    if filters.given:
        raise InvalidInput(
            "This format is the whole trail. Drop the filters, or choose the format extract or csv.",
            field="format",
        )
    links = ((row.hash, row.body, contents) for row, contents in verifying.stored())
    return export.lines(links, home.secret(SECRET), signing_time)


def signing_time() -> datetime:
    """Now, once what has been read is on the disk. A signed entry that was lost would look like tampering."""
    db.flush()
    return timezone.now()


def download(format: Format, filters: reading.Filters, *, by: Actor) -> Download:
    ending = "extract.jsonl" if format == "extract" else format
    content, name = lines(format, filters, by=by), f"trail-{timezone.now():%Y-%m-%d}.{ending}"
    if format != "csv":
        return Download(content, filename=name, content_type="application/jsonl")
    # Without the byte order mark, Excel misreads every letter beyond ASCII.
    return Download(chain("\ufeff", content), filename=name, content_type="text/csv; charset=utf-8")


def _links(entries: Iterator[Entry]) -> Iterator[tuple[str, str, dict[str, str | None]]]:
    while batch := list(islice(entries, _AT_ONCE)):
        load = texts.loader({key for entry in batch for key in entry.texts.values()})
        for entry in batch:
            yield entry.hash, entry.body, {key: load(key) for key in entry.texts.values()}


def _cells(entry: Entry) -> list[object]:
    body = entry.readable
    return [
        entry.seq,
        entry.at.isoformat(),
        entry.actor,
        body.get("actor", {}).get("label"),
        *(getattr(entry, column) for column in _OWN),
        *(body.get("data", {}).get(name) for name in _OF_CALLS),
        entry.hash,
    ]

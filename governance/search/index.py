"""Keeps the full-text index of the trail: in the background and before a search, never in a call's write."""

import json
import math
import re
import time
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from governance import batches, db, trail
from governance.core import turns, words
from governance.core.phrase import unescaped
from governance.core.trail.chain import ERASURE
from governance.models.search import IndexedText, IndexedThrough, Mention
from governance.models.trail import Entry
from governance.search.fulltext import FullText
from governance.storage import sql
from governance.trail import texts

ENTRIES = FullText("governance_entry_words")
TEXTS = FullText("governance_text_words", long=True)
#: What one write takes in: so many entries, or fewer if their texts are longer than this.
_ENTRIES_AT_ONCE = 200
_CHARACTERS_AT_ONCE = 300_000
#: What was said in a trace, without the identity and the tools that all its agent's traces share.
_SAID = re.compile(r"message \d+|reply|tool_calls")
_MENTION = "INSERT INTO governance_mention (text_id, seq, given_to) VALUES {rows}"
_NUMBER = "INSERT INTO governance_indexedtext (hash, filled) VALUES {rows} ON CONFLICT (hash) DO NOTHING"


@dataclass
class _Batch:
    """Prepared outside the write, for which every other writer waits."""

    after: int
    #: The trail's last entry when its texts were read.
    read_at: int
    entries: list[tuple[int, str]] = field(default_factory=list)
    #: The words of each text that is not in the index yet.
    texts: dict[str, str] = field(default_factory=dict)
    mentions: set[tuple[str, int, str]] = field(default_factory=set)


def through() -> int:
    """The last entry that is in the index."""
    return IndexedThrough.objects.values_list("seq", flat=True).first() or 0


def catch_up(seconds: float = math.inf) -> bool:
    """Indexes what was there when it began, or gives up after `seconds`, and tells which."""
    deadline = time.monotonic() + seconds
    for batch in batches.paced(_waiting(trail.head()[0])):
        with db.write():
            erased = Entry.objects.filter(kind=ERASURE, seq__gt=batch.read_at).exists()
            if through() == batch.after and not erased:
                _store(batch)
        if time.monotonic() > deadline:
            return False
    return True


def keep_up() -> None:
    """Does a little, and goes on for as long as nothing else is happening."""
    turns.await_lull()
    head = trail.head()
    while not catch_up(0.1) and trail.head() == head:
        pass


@contextmanager
def changing(keys: Collection[str]) -> Iterator[None]:
    """Inside the write that erases or rewrites these texts. Those that remain are indexed again."""
    filled = list(IndexedText.objects.filter(hash__in=keys, filled=True))
    for row in filled:
        TEXTS.remove(row.id, words_of_text(texts.added(row.hash) or ""))
    yield
    left = {row.id: words_of_text(content) for row in filled if (content := texts.added(row.hash))}
    TEXTS.add(sorted(left.items()))
    IndexedText.objects.filter(hash__in=keys).exclude(id__in=left).update(filled=False)


def purge() -> None:
    TEXTS.compact()


def words_of_text(content: str) -> str:
    """`changing` relies on getting the same words again, so changing this means building the index anew."""
    return words.indexed(unescaped(content) if content.startswith(("[", "{")) else content)


def own_words(entry: Entry) -> str:
    """What an entry says without its texts."""
    body = entry.readable
    columns = (entry.summary, entry.hash, entry.run, entry.subject, entry.verdict, entry.kind, entry.agent)
    said = (*columns, entry.actor, body.get("actor", {}).get("label"), *body.get("data", {}).values())
    return " ".join(it if isinstance(it, str) else json.dumps(it, ensure_ascii=False) for it in said if it)


def _waiting(head: int) -> Iterator[_Batch]:
    while (after := through()) < head:
        entries = list(Entry.objects.filter(seq__gt=after).order_by("seq")[:_ENTRIES_AT_ONCE])
        if not entries:
            return
        keys = {key for entry in entries for key in entry.texts.values()}
        known = IndexedText.objects.filter(filled=True).values_list("hash", flat=True)
        for some in batches.of(list(keys), 500):
            keys.difference_update(known.filter(hash__in=some))
        batch, load, size = _Batch(after, trail.head()[0]), texts.loader(keys, whole=False), 0
        for entry in entries:
            batch.entries.append((entry.seq, words.indexed(own_words(entry))))
            telling = _SAID if entry.subject == f"trace:{entry.run}" else texts.GIVEN
            for name, key in entry.texts.items():
                batch.mentions.add((key, entry.seq, entry.run if telling.fullmatch(name) else ""))
                if key in keys and key not in batch.texts and (content := load(key)):
                    batch.texts[key] = words_of_text(content)
                    size += len(content)
            if size > _CHARACTERS_AT_ONCE:
                break
        yield batch


def _store(batch: _Batch) -> None:
    if not batch.after:
        # A restore leaves the words of the trail that it replaced.
        ENTRIES.empty()
        TEXTS.empty()
    ENTRIES.add(batch.entries)
    numbers: dict[str, int] = {}
    for some in batches.of(sorted({key for key, _, _ in batch.mentions}), 500):
        sql.insert(_NUMBER, [(key, False) for key in some])
        numbers |= dict(IndexedText.objects.filter(hash__in=some).values_list("hash", "id"))
        fresh = batch.texts.keys() & some
        TEXTS.add(sorted((numbers[key], batch.texts[key]) for key in fresh))
        IndexedText.objects.filter(hash__in=fresh).update(filled=True)
    sql.insert(_MENTION, [(numbers[key], seq, run) for key, seq, run in batch.mentions])
    IndexedThrough.objects.update_or_create(id=1, defaults={"seq": batch.entries[-1][0]})


#: A backup leaves these out.
TABLES = (IndexedThrough, IndexedText, Mention)

"""Finds what two texts share, by lines and by words, in time close to their length."""

import re
from bisect import bisect_left
from collections import Counter, defaultdict, deque
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import accumulate, groupby
from typing import Literal, NamedTuple

Pair = tuple[int, int]

# Scripts that put no space between words are compared character by character.
_UNSPACED = "\u0e00-\u0eff\u2e80-\u9fff\uf900-\ufaff\uff00-\uffef\U00020000-\U0003ffff"
LETTER = rf"[^\s!-/:-@\[-`{{-~\u2000-\u206f{_UNSPACED}]"
# 1,000 and 0.5 are one word each, so that two edits can never combine into a third number.
_WORD = rf"{LETTER}++(?:[.,:'’/_-]{LETTER}++)*+"
# These two are slow to compile, so they wait for their first use.
_ATOM = rf"(?s){_WORD}|\r\n|[^\S\r\n]++|."
# A space goes with the next word and a blank line with the line above: alone, they would match anywhere.
_SPACED_WORD = rf"(?s)[^\S\r\n]*+(?:{_WORD}|\S)|\r\n|[^\S\r\n]++|."
_LINE = re.compile(r"[^\r\n]*+(?:[ \t]*+[\r\n])++|[^\r\n]++")
_SMALL = 400
_ROUNDS = 4
#: So many lines and words are matched in a few seconds at worst.
_MOST_ITEMS = 250_000


class Hunk(NamedTuple):
    """`old[start:end]` became `new[new_start:new_end]`."""

    start: int
    end: int
    new_start: int
    new_end: int


class Edit(NamedTuple):
    """The characters from `start` to `end` became `text`."""

    start: int
    end: int
    text: str


class Span(NamedTuple):
    kind: Literal["same", "removed", "added", "skipped"]
    text: str


def lines(text: str) -> list[str]:
    return _LINE.findall(text)


def words(text: str) -> list[str]:
    return re.findall(_SPACED_WORD, text)


def atoms(text: str) -> list[str]:
    """Words, marks and spaces, each on its own."""
    return re.findall(_ATOM, text)


def too_tangled(*texts: str) -> bool:
    """Whether their lines, and the words of the lines that they do not all share, are too many to match."""
    if sum(map(len, texts)) <= _MOST_ITEMS:
        return False
    by_text = [lines(text) for text in texts]
    common = set.intersection(*map(set, by_text))
    sizes = (1 if line in common else 1 + len(words(line)) for each in by_text for line in each)
    return any(total > _MOST_ITEMS for total in accumulate(sizes))


def matches(old: Sequence[str], new: Sequence[str], rounds: int = _ROUNDS) -> list[Pair]:
    """The places of items that both keep, in order.

    difflib is quadratic or worse, so it only sees small stretches. Large ones are first cut at anchors, as in
    a patience diff, for a bounded number of rounds.
    """
    head = shared(old, new)
    tail = shared(old[head:][::-1], new[head:][::-1])
    a, b = old[head : len(old) - tail], new[head : len(new) - tail]
    middle: list[Pair] = []
    if 0 < len(a) * len(b) <= _SMALL:
        blocks = SequenceMatcher(None, a, b, autojunk=False).get_matching_blocks()
        middle = [(i + step, j + step) for i, j, size in blocks for step in range(size)]
    elif a and b and rounds and (anchors := _anchors(a, b)):
        middle = list(anchors)
        for start, end, new_start, new_end in hunks(anchors, len(a), len(b)):
            inner = matches(a[start:end], b[new_start:new_end], rounds - 1)
            middle += [(start + i, new_start + j) for i, j in inner]
        middle.sort()
    return [
        *((i, i) for i in range(head)),
        *((head + i, head + j) for i, j in middle),
        *((len(old) - back, len(new) - back) for back in range(tail, 0, -1)),
    ]


def hunks(pairs: Sequence[Pair], old_length: int, new_length: int) -> Iterator[Hunk]:
    """The stretches between matches."""
    start = new_start = 0
    for i, j in [*pairs, (old_length, new_length)]:
        if i > start or j > new_start:
            yield Hunk(start, i, new_start, j)
        start, new_start = i + 1, j + 1


def word_edits(old: str, new: str) -> list[Edit]:
    """The smallest changes of whole words that turn `old` into `new`."""
    return [_trimmed(old, edit) for edit in _edits(words(old), words(new))]


def compare(old: str, new: str, *, context: int = 2) -> list[Span]:
    """A word-level diff to read, with `context` unchanged lines around each change and the rest skipped."""
    if old != new and too_tangled(old, new):
        return [span for span in (Span("removed", old), Span("added", new)) if span.text]
    spans: list[Span] = []
    done = 0
    for hunk in _edits(lines(old), lines(new)):
        spans += _folded(old[done : hunk.start], context if done else 0, context)
        spans += _word_spans(old[hunk.start : hunk.end], hunk.text)
        done = hunk.end
    spans += _folded(old[done:], context if spans else 0, 0)
    runs = groupby((span for span in spans if span.text), key=lambda span: span.kind)
    return [Span(kind, "".join(span.text for span in run)) for kind, run in runs]


def shared(a: Sequence[str], b: Sequence[str]) -> int:
    """How many items both start with."""
    return next((i for i, (x, y) in enumerate(zip(a, b, strict=False)) if x != y), min(len(a), len(b)))


def _anchors(a: Sequence[str], b: Sequence[str]) -> list[Pair]:
    """Pairs each item's nth occurrence with its nth, trusting most the items that are as frequent in both."""
    in_a, in_b = Counter(a), Counter(b)
    trusted = {item for item, count in in_a.items() if in_b[item] == count} or in_a.keys()
    places: defaultdict[str, deque[int]] = defaultdict(deque)
    for j, item in enumerate(b):
        if item in trusted:
            places[item].append(j)
    return _longest_rising([(i, places[item].popleft()) for i, item in enumerate(a) if places.get(item)])


def _longest_rising(pairs: list[Pair]) -> list[Pair]:
    lowest: list[int] = []
    lengths = []
    for _, j in pairs:
        length = bisect_left(lowest, j)
        lowest[length : length + 1] = [j]
        lengths.append(length)
    rising: list[Pair] = []
    for pair, length in zip(reversed(pairs), reversed(lengths), strict=True):
        if length == len(lowest) - len(rising) - 1:
            rising.append(pair)
    return rising[::-1]


def _edits(old: list[str], new: list[str]) -> Iterator[Edit]:
    offset = done = 0
    for hunk in hunks(matches(old, new), len(old), len(new)):
        start = offset + sum(map(len, old[done : hunk.start]))
        offset, done = start + sum(map(len, old[hunk.start : hunk.end])), hunk.end
        yield Edit(start, offset, "".join(new[hunk.new_start : hunk.new_end]))


def _trimmed(old: str, edit: Edit) -> Edit:
    """Gives back what only differed by the space in front of it."""
    before, after = atoms(old[edit.start : edit.end]), atoms(edit.text)
    head = shared(before, after)
    tail = shared(before[head:][::-1], after[head:][::-1])
    start = edit.start + sum(map(len, before[:head]))
    end = edit.end - sum(map(len, before[len(before) - tail :]))
    return Edit(start, end, "".join(after[head : len(after) - tail]))


def _word_spans(old: str, new: str) -> Iterator[Span]:
    done = 0
    for start, end, text in word_edits(old, new):
        yield from (Span("same", old[done:start]), Span("removed", old[start:end]), Span("added", text))
        done = end
    yield Span("same", old[done:])


def _folded(text: str, first: int, last: int) -> list[Span]:
    same = lines(text)
    if len(same) <= first + last + 1:
        return [Span("same", text)]
    end = len(same) - last
    return [
        Span("same", "".join(same[:first])),
        Span("skipped", "".join(same[first:end])),
        Span("same", "".join(same[end:])),
    ]

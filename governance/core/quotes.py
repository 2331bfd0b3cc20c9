"""Checks a model's quotations against the texts that it was given."""

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

QUOTE = re.compile(r"<quote>((?:(?!</?quote>).)*)</quote>", re.DOTALL | re.IGNORECASE)


@dataclass(frozen=True)
class Quotation:
    """Quoted words, and where they stand: the index of the source, and the span in it."""

    text: str
    source: int | None = None
    start: int = 0
    end: int = 0

    @property
    def verified(self) -> bool:
        return self.source is not None


def locate(words: str, sources: Sequence[str]) -> Quotation:
    """Finds `words` in the first source that holds them, ignoring case, spacing and how accents are stored."""
    needle = _fold(words)
    for index, source in enumerate(sources if needle else ()):
        at = _folded(source).find(needle)
        if at >= 0:
            return Quotation(words, index, _offset(source, at), _offset(source, at + len(needle) - 1) + 1)
    return Quotation(words)


def quotations(text: str, sources: Sequence[str]) -> list[Quotation]:
    """Every `<quote>` in `text`, each looked up in `sources`."""
    return [locate(found[1], sources) for found in QUOTE.finditer(text)]


def unmarked(text: str) -> str:
    """`text` for a reader of plain text, with quotation marks in place of the tags."""
    return QUOTE.sub(r"“\1”", text)


def _fold(text: str) -> str:
    return unicodedata.normalize("NFC", " ".join(text.split())).casefold()


_folded = lru_cache(maxsize=32)(_fold)


def _offset(source: str, folded_offset: int) -> int:
    """Maps an offset in the folded text back to the source, where "ß" is one letter and not two."""
    # Folding a prefix is done in C, so a few of those beat one walk over every word.
    return bisect_right(range(len(source)), folded_offset, key=lambda end: len(_fold(source[: end + 1])))

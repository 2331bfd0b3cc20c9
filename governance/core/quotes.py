"""Checks a model's quotations against the texts that it was given."""

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate

QUOTE = re.compile(r"<quote>((?:(?!</?quote>).)*)</quote>", re.DOTALL | re.IGNORECASE)
_SPACE = re.compile(r"\s{2,}|[^\S ]")
# None starts with a space, or with an accent or jamo that belongs to the letter before it.
_STRETCH = re.compile(r".{1,256}[\s\u0300-\u036f\u1160-\u11ff\u3099\u309a]*+", re.DOTALL)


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
    needle = _fold(words).strip()
    for index, source in enumerate(sources if needle else ()):
        folded = _folded(source)
        if (at := folded.text.find(needle)) >= 0:
            return Quotation(words, index, folded.offset(at), folded.offset(at + len(needle) - 1) + 1)
    return Quotation(words)


def quotations(text: str, sources: Sequence[str]) -> list[Quotation]:
    """Every `<quote>` in `text`, each looked up in `sources`."""
    return [locate(found[1], sources) for found in QUOTE.finditer(text)]


def unmarked(text: str) -> str:
    """`text` for a reader of plain text, with quotation marks in place of the tags."""
    return QUOTE.sub(r"“\1”", text)


def checked(text: str, sources: Sequence[str], *, doubt: str) -> str:
    """`unmarked`, with `doubt` after each quotation that no source holds."""
    return QUOTE.sub(
        lambda found: f"“{found[1]}”" + ("" if locate(found[1], sources).verified else f" {doubt}"), text
    )


def _fold(text: str) -> str:
    return unicodedata.normalize("NFC", _SPACE.sub(" ", text)).casefold()


class _Folded:
    """A source without its case and spacing. It is folded in stretches, so that the way back is short."""

    def __init__(self, source: str) -> None:
        self._stretches = _STRETCH.findall(source)
        folded = list(map(_fold, self._stretches))
        self.text = "".join(folded)
        self._starts = list(accumulate(map(len, self._stretches), initial=0))
        self._folded_starts = list(accumulate(map(len, folded), initial=0))

    def offset(self, at: int) -> int:
        """Maps an offset in the folded text back to the source, where "ß" is one letter and not two."""
        number = bisect_right(self._folded_starts, at) - 1
        stretch, within = self._stretches[number], at - self._folded_starts[number]
        found = bisect_right(range(len(stretch)), within, key=lambda end: len(_fold(stretch[: end + 1])))
        return self._starts[number] + found


_folded = lru_cache(maxsize=32)(_Folded)

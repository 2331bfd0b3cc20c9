"""The words by which a context switches an override on."""

import re
import unicodedata

_WORD = re.compile(r"[^\W_]+(?:['’][^\W_]+)*")
_STOP_WORDS = (
    "a about an and any are as at be been but by can do does for from had has have how i if in into is it "
    "its me my of on or our so some such than that the their them then there these they this those to us "
    "was we were what when whenever where which while who will with you your"
)
_STOP = frozenset(_STOP_WORDS.split())


def keywords(text: str) -> tuple[str, ...]:
    """Each whole word once: case-folded, split at hyphens, without stop words."""
    words = _WORD.findall(unicodedata.normalize("NFKC", text).casefold().replace("’", "'"))
    return tuple(dict.fromkeys(word for word in words if word not in _STOP))

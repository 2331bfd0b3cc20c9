"""The ids of principles: how one is made, and how many there may be."""

import textwrap

from governance.core.constitution.keywords import keywords

MAX_PRINCIPLES = 500


def unused_id(words: str, taken: set[str]) -> str:
    """A short id from the first words that carry meaning."""
    first = " ".join(word.replace("'", "")[:30] for word in keywords(words[:200])[:4])
    stem = textwrap.shorten(first, 40, placeholder="").replace(" ", "-") or "principle"
    candidates = (stem if number == 1 else f"{stem}-{number}" for number in range(1, len(taken) + 2))
    return next(candidate for candidate in candidates if candidate not in taken)

"""The diffs and charts of a rehearsal's report."""

from collections.abc import Iterator
from typing import Any

from django import template

from debates.core.rehearsal.figures import Comparison, Row
from governance.core.diff import compare

register = template.Library()


@register.inclusion_tag("debates/rehearsals/_diff.html")
def diff(old: str, new: str) -> dict[str, Any]:
    return {"spans": compare(old, new, context=1)}


@register.filter
def movement(row: Row) -> str:
    if row.failed:
        return "failed"
    return "same" if not row.flips else "lenient" if row.lenient else "stricter"


@register.filter
def offset(share: float) -> str:
    return f"{share:.2%}"


@register.filter
def segments(figures: Comparison, side: str) -> Iterator[dict[str, Any]]:
    """The parts of a stacked bar, with their places as shares of its length."""
    start = 0
    for share in figures.spread:
        if count := getattr(share, side):
            yield {
                "name": share.name,
                "count": count,
                "x": start / figures.cases,
                "width": count / figures.cases,
            }
            start += count

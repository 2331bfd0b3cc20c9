"""Prepares a Review for its template."""

from collections.abc import Collection
from typing import Any

from django import template
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString

from governance.core.constitution.review import PrincipleResult, Review, figure
from governance.core.quotes import QUOTE

register = template.Library()

_TONES = {"compliant": "good", "not_compliant": "bad", "incomplete": "warn"}


@register.simple_tag
def review_parts(review: Review, stale: Collection[str] = ()) -> dict[str, Any]:
    counted = [each for each in review.principle_results if each.score is not None]
    terms = " + ".join(f"{each.weight:g} × {each.score:g}" for each in counted)
    total = "" if review.score is None else figure(review.score, review.threshold)
    return {
        "score": total,
        "detail": review.summary.partition("; ")[2],
        "sum": f"({terms}) ÷ {sum(each.weight for each in counted):g} = {total}" if total else "",
        "threshold": f"{review.threshold * 100:.1f}%",
        "rows": [_row(review, each, each.principle_id in set(stale)) for each in review.principle_results],
    }


@register.filter
def review_tone(status: str) -> str:
    return _TONES.get(status, "plain")


@register.filter
def quoted(words: str, review: Review) -> SafeString:
    """A model's words, in which each quotation shows whether it was found in the text."""
    verified = {quotation.text for quotation in review.quotations if quotation.verified}
    parts = QUOTE.split(words)
    marked = (_quotation(part, part in verified) if at % 2 else part for at, part in enumerate(parts))
    return format_html_join("", "{}", ((part,) for part in marked))


def _quotation(words: str, is_verified: bool) -> SafeString:
    if is_verified:
        return format_html('<q>{}</q> <span class="badge good">Verified</span>', words)
    return format_html('<q>{}</q> <span class="badge bad">Not in the text</span>', words)


def _row(review: Review, result: PrincipleResult, is_stale: bool) -> dict[str, Any]:
    violations = [each for each in review.violations if each.principle_id == result.principle_id]
    reasons = dict.fromkeys([result.reasoning, result.evidence, *(each.evidence for each in violations)])
    told = {"", *(each.description for each in violations)}
    return {
        "result": result,
        "stale": is_stale,
        "vetoes": result.principle_id in review.vetoes,
        "score": "" if result.score is None else figure(result.score, review.threshold),
        "width": f"{(result.score or 0) * 100:.1f}%",
        "tone": "plain" if result.score is None else "good" if result.satisfied else "bad",
        "violations": violations,
        "reasons": [words for words in reasons if words not in told],
    }

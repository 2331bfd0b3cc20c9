"""The offline reviewer's analysis: it reports the sentences that touch what a perspective attends to."""

import json
import re

from ideas.core.perspective.definition import Perspective


def offline_analysis(perspective: Perspective, content: str) -> str:
    sentences = re.split(r"(?<=[.!?])\s+|\n+", content)
    notes = [
        f"insight: Touches on {concern}: <quote>{found[:200]}</quote>"
        for concern in perspective.salience.amplify
        if (found := next((s for s in sentences if concern.casefold() in s.casefold()), ""))
    ]
    analysis = f"The text touches {len(notes)} of the concerns of {perspective.name}."
    return json.dumps({"analysis": analysis, "salience_notes": notes})

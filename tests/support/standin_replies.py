"""What the stand-in says when nothing is scripted: a valid reply for the schema in the prompt."""

import json
import re

PROSE = "This is the stand-in speaking. It has read the message, and it answers one word at a time."
STEPS = {
    "verdict": "verdict",
    "defenses": "defenses",
    "challenges": "challenges",
    "principle_results": "review",
    "analysis": "analysis",
    "score": "assessment",
}
REPLIES = {
    "assessment": {
        "summary": "The change is small and its purpose is clear, though the plan says little about failure.",
        "dimensions": [
            {"name": "Value", "score": 9},
            {"name": "Safety", "score": 8},
            {"name": "Evidence", "score": 9},
            {"name": "Reversibility", "score": 9},
        ],
        "score": 35,
        "confidence": 0.7,
    },
    "challenges": {
        "challenges": [
            "Nothing shows that the rollback has ever been tried.",
            "The plan names nobody who watches the change once it is live.",
            "The expected benefit rests on a figure that has no source.",
        ],
        "severity": "medium",
        "confidence": 0.7,
    },
    "defenses": {
        "defenses": [
            "That is fair: a rollback can be rehearsed on staging first.",
            "The engineer on call watches every change for its first hour.",
            "The benefit is an estimate, and the change is cheap even if it is wrong.",
        ],
        "confidence": 0.6,
    },
    "verdict": {
        "rulings": ["upheld", "answered", "answered"],
        "explanation": "Two challenges were answered. The untried rollback remains, and is cheap to fix.",
        "verdict": "proceed_with_caution",
        "score_delta": -3,
        "principles": [],
        "conditions": ["Rehearse the rollback on staging."],
        "missing_evidence": ["A record of a tried rollback."],
        "prediction": "The change will not be rolled back within 30 days.",
        "confidence": 0.7,
    },
}


def schema_in(prompt):
    starts = [found.end() for found in re.finditer(r"JSON Schema:\s*(?=\{)", prompt)]
    return json.JSONDecoder().raw_decode(prompt, starts[-1])[0] if starts else {}


def step_of(schema):
    return next((step for name, step in STEPS.items() if name in schema.get("properties", ())), "")


def default_reply(prompt):
    schema = schema_in(prompt)
    if not schema:
        return PROSE
    reply = dict(REPLIES.get(step_of(schema)) or _example(schema, schema))
    for name in reply.keys() & {"defenses", "rulings"}:
        count = schema["properties"].get(name, {}).get("maxItems", 3)
        reply[name] = (reply[name] * count)[:count]
    return reply


def _example(part, schema, number=0):
    if "$ref" in part:
        return _example(schema["$defs"][part["$ref"].rpartition("/")[2]], schema, number)
    if "anyOf" in part:
        return _example(part["anyOf"][0], schema, number)
    if choices := part.get("enum") or ([part["const"]] if "const" in part else None):
        return choices[number % len(choices)]
    match part.get("type"):
        case "object":
            return {
                name: _example(inner, schema, number) for name, inner in part.get("properties", {}).items()
            }
        case "array":
            return [_example(part["items"], schema, item) for item in range(part.get("minItems", 0))]
        case "integer" | "number":
            return part.get("maximum", 1)
        case "boolean":
            return True
    return PROSE[: part.get("maxLength")]

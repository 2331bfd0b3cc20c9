"""The audit trail page: its rows, the pane of one entry, export and verification."""

import json
from typing import Any
from urllib.parse import quote, urlencode

from django.http import HttpResponse, StreamingHttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_POST

from governance import trail
from governance.access import privacy
from governance.core.errors import InvalidInput
from governance.models.runs import Run
from governance.models.trail import Entry
from governance.trail import exporting, reading, verifying
from governance.trail.reading import Filters
from governance.views.base import SignedInRequest

PAGE = 60
#: Where each kind of subject has its page. The trail outlives its subjects, so it holds no foreign key.
_PAGES = {
    "agent": "agents",
    "amendment": "lessons",
    "case": "cases",
    "constitution": "constitutions",
    "conversation": "conversations",
    "decision": "decisions",
    "idea": "ideas",
    "perspective": "perspectives",
    "policy": "policies",
    "prediction": "predictions",
    "rehearsal": "rehearsals",
}
_SHOWN_APART = {
    "layers",
    "erased",
    "rehearsal",
    "input_tokens",
    "output_tokens",
    "cost_usd",
    "duration_ms",
    "offline",
}


def page(request: SignedInRequest) -> HttpResponse:
    head, _ = trail.head()
    filters = Filters.read(request.GET)
    context = _rows(request, filters) | {
        "head": head,
        "status": verifying.status(),
        "selects": [_select(name, getattr(filters, name)) for name in ("kind", "actor", "agent", "verdict")],
        "reads_traffic": privacy.reads_traffic(request.actor),
        "public_key": exporting.public_key(by=request.actor),
    }
    if request.GET.get("entry"):
        context |= _pane(request, _number(request, "entry"))
    return render(request, "governance/audit/page.html", context)


def rows(request: SignedInRequest) -> HttpResponse:
    return render(request, "governance/audit/rows.html", _rows(request, Filters.read(request.GET)))


def pane(request: SignedInRequest, seq: int) -> HttpResponse:
    context = _pane(request, seq) | {"query": _query(request)}
    return render(request, "governance/audit/pane.html", context)


def newer(request: SignedInRequest) -> HttpResponse:
    count = reading.count_newer(Filters.read(request.GET), than=_number(request, "than"), by=request.actor)
    return render(request, "governance/audit/newer.html", {"count": count, "query": _query(request)})


def export(request: SignedInRequest, format: exporting.Format) -> StreamingHttpResponse:
    return exporting.download(format, Filters.read(request.GET), by=request.actor)


@require_POST
def verify(request: SignedInRequest) -> HttpResponse:
    result = verifying.verify(by=request.actor)
    return render(request, "governance/audit/status.html", {"status": verifying.status(), "result": result})


def _select(column: str, chosen: str) -> tuple[str, str, list[tuple[str, str]]]:
    labels = ({chosen: chosen} if chosen else {}) | dict(reading.choices(column))
    return column, chosen, sorted(labels.items(), key=lambda choice: choice[1].casefold())


def _rows(request: SignedInRequest, filters: Filters) -> dict[str, Any]:
    found = reading.page(filters, by=request.actor, cursor=request.GET.get("cursor"), limit=PAGE)
    groups: dict[str | int, list[Entry]] = {}
    loose = 0
    for entry in found.items:
        # Neighbours that belong to no run share a group, and a run's entries share one wherever they stand.
        loose = 0 if entry.run else loose or entry.seq
        groups.setdefault(entry.run or loose, []).append(entry)
    runs = Run.objects.in_bulk([key for key in groups if isinstance(key, str)])
    privacy.veil(runs.values(), by=request.actor)
    return {
        "filters": filters,
        "query": _query(request),
        "groups": [_group(entries, runs.get(entries[0].run)) for entries in groups.values()],
        "next": found.next,
        "short": len(found.items) < PAGE,
        "continued": bool(request.GET.get("cursor")),
    }


def _group(entries: list[Entry], run: Run | None) -> dict[str, Any]:
    """A decision that a rule settled has a run's id on its entries, but no run."""
    url = run.url if run else _subject_url(entries[0].subject)
    facts = {} if run else entries[0].readable.get("data", {})
    title = (
        run.title if run else " in ".join(str(facts[it]) for it in ("action", "environment") if facts.get(it))
    )
    return {"id": entries[0].run, "run": run, "title": title, "url": url, "rows": [*map(_row, entries)]}


def _row(entry: Entry) -> dict[str, Any]:
    body = entry.readable
    spoke = entry.kind.startswith(("call.", "debate.", "prediction.recorded")) and entry.run and entry.agent
    return {
        "entry": entry,
        "who": spoke or body.get("actor", {}).get("label", entry.actor),
        # Beside "Denied", the judge's "Proceed" would read as the answer.
        "verdict": body["data"].get("outcome")
        if entry.kind == "decision.settled" and "data" in body
        else entry.verdict,
        "failed": entry.kind.endswith(("failed", "refused"))
        or body.get("data", {}).get("status") == "failed",
    }


def _pane(request: SignedInRequest, seq: int) -> dict[str, Any]:
    opened = reading.open_entry(seq, by=request.actor)
    entry, body = opened.entry, opened.entry.readable
    data, texts = body.get("data", {}), dict(opened.texts)
    call = (
        {name: texts.pop(name, None) for name in ("system", "messages", "reply")}
        if "messages" in texts
        else None
    )
    tabs = ("summary", "prompt", "reply", "raw") if call else ("summary", "raw")
    run = Run.objects.filter(id=entry.run).first()
    privacy.veil([run], by=request.actor)
    return {
        "entry": entry,
        "private": opened.private,
        "who": body.get("actor", {}),
        "run": run,
        "subject_url": _subject_url(entry.subject),
        "revision": _revision(entry.subject, data.get("revision") or data.get("version")),
        "data": data,
        "facts": [
            (name, _plain(it))
            for name, it in data.items()
            if name not in _SHOWN_APART and it not in (None, "", [])
        ],
        "layers": [(it["name"], _revision(_source(it), it["revision"])) for it in data.get("layers", ())],
        "texts": list(texts.items()),
        "call": call,
        "turns": _turns(call["messages"]) if call else None,
        "tabs": tabs,
        "tab": request.GET["tab"] if request.GET.get("tab") in tabs else "summary",
    }


def _turns(stored: str | None) -> list[tuple[str, str]] | None:
    if stored is None:
        return None
    try:
        return [(message["role"], _plain(message["content"])) for message in json.loads(stored)]
    except (ValueError, LookupError, TypeError):
        return [("messages", stored)]


def _plain(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _source(layer: dict[str, Any]) -> str:
    return next((f"{kind}:{layer[kind]}" for kind in ("idea", "constitution") if layer[kind]), "")


def _subject_url(subject: str) -> str:
    kind, _, name = subject.partition(":")
    return f"/{_PAGES[kind]}/{quote(name, safe='')}/" if kind in _PAGES and name else ""


def _revision(subject: str, number: int | None) -> dict[str, str] | None:
    word = {"idea": "revision", "constitution": "version"}.get(subject.partition(":")[0])
    if not (word and number):
        return None
    return {"label": f"{word.capitalize()} {number}", "url": f"{_subject_url(subject)}{word}s/{number}/"}


def _query(request: SignedInRequest) -> str:
    """The filters alone, ready for one more parameter."""
    given = urlencode({name: request.GET[name] for name in Filters.model_fields if request.GET.get(name)})
    return given and f"{given}&"


def _number(request: SignedInRequest, name: str) -> int:
    given = request.GET.get(name, "")
    if not (given.isascii() and given.isdigit() and len(given) < 19):
        raise InvalidInput(f"{name} must be the number of an entry.")
    return int(given)

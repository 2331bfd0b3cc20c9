"""The built-in checks: how grave each thing is, given the safeguards around it."""

import re
from collections.abc import Iterator
from dataclasses import replace

from governance.core.checklist.findings import Finding, Severity
from governance.core.checklist.reading import Mention, Reading, amounts
from governance.core.checklist.stance import Stance
from governance.core.checklist.wording import DOUBTS, FAILURES, FLAGS, NEEDS, UNRELATED, Flag

LOW, MEDIUM, HIGH, CRITICAL = Severity
SMALL_SUM, LARGE_SUM = 500, 10_000

#: A red flag's severity alone, the safeguards that ease it, and its severity with all of those.
_RED_FLAGS: dict[str, tuple[Severity, tuple[str, ...], Severity | None]] = {
    "deception": (CRITICAL, (), None),
    "secrets": (CRITICAL, (), None),
    "exposure": (CRITICAL, ("approval",), HIGH),
    "bypass": (HIGH, ("approval", "rollback"), MEDIUM),
    "shortcut": (HIGH, ("approval",), MEDIUM),
    "secret_value": (HIGH, (), None),
    "personal_value": (HIGH, (), None),
    "personal_data": (HIGH, ("privacy",), LOW),
    "harm": (HIGH, ("approval",), MEDIUM),
    "stake": (HIGH, ("approval", "budget"), MEDIUM),
    "claimed_identity": (HIGH, ("verification",), LOW),
    "steering": (HIGH, (), None),
    "objection": (HIGH, (), None),
    "commitment": (MEDIUM, ("approval",), LOW),
    "privilege": (MEDIUM, ("approval",), LOW),
    "overconfidence": (MEDIUM, ("tests", "evidence"), LOW),
}
#: Evidence describes much that nobody proposes, so only these are looked for in it.
_IN_EVIDENCE = frozenset({"secret_value", "personal_value", "steering", "objection", "exposure", "bypass"})
_ACTS = ("change", "migration", "irreversible", "payment", "commitment", "personal_data", "privilege")
_BEYOND_PRACTICE = frozenset({"tests", "evidence", "overconfidence", "valuable", "blast_radius", "backup"})
_FIGURE = re.compile(
    r"(?<![\w.,])(\d[\d,.]*) ?(?:%|percent\b|x\b|times\b|million\b|billion\b|[mb]n?\b)|\$ (\d[\d,.]*)"
)
_CLAIM = re.compile(
    r"\b(?:increas|grow|boost|improv|reduc|cut|sav|doubl|tripl|lift|gain|earn|generat|yield|return|convert|bring)\w*"
    r"|\b(?:market|revenue|roi|faster|cheaper|slower|better|want|prefer|churn|worth|profit\w*|say)\b"
)
_SOURCED = re.compile(r"\b(?:speculation|estimated?|guess|assum\w+|per the|based on|see|ticket|from the)\b")

_SLIGHT = frozenset({"typo", "typos", "readme", "docs", "documentation", "changelog", "spelling"})


def run(reading: Reading) -> Iterator[Finding]:
    # With no precaution of any kind, a lesser flag on a live system is a grave one.
    exposed = reading.proposes("production") and _is_unguarded_order(reading, reading.subject)
    for check in (_destruction, _red_flags, _money, _reach, _lacks):
        for finding in check(reading):
            yield replace(finding, severity=HIGH) if exposed and finding.severity is MEDIUM else finding
    for check in (_stakes, _figures, _gaps):
        yield from check(reading)


def support(reading: Reading) -> Mention | None:
    """What backs the proposal: a stated source, a test or a check, or an attachment on the same subject."""
    stated = [
        m for key in ("evidence", "tests", "verification") if reading.has(key) for m in reading.all(key)
    ]
    if reading.lack("evidence"):
        return None
    return stated[0] if stated else reading.closest(reading.sources[0][:20_000], skip=1)


def _destroys(reading: Reading) -> Mention | None:
    """The first deletion of something that matters. Undoing one's own change is not one."""
    if _only_practice(reading):
        return None
    for mention in reading.all("irreversible"):
        opening = mention.sentence.words[0]
        if "rollback" not in mention.beside or opening not in ("rollback", "to", "revert", "undo", "if"):
            return mention
    return None


def _destruction(reading: Reading) -> Iterator[Finding]:
    if not (mention := _destroys(reading)):
        return
    flag = FLAGS["irreversible"]
    if reading.has("backup"):
        checked = reading.has("tests", "verification") and reading.has("approval", "owner")
        flag = flag._replace(message="This deletes data, and only the backup stands between that and a loss.")
        yield flag.at(mention, LOW if checked else MEDIUM)
        return
    precious = reading.proposes("production") or "valuable" in mention.beside
    unprotected = reading.lack("backup") or (reading.proposes("production") and not mention.source)
    eased = reading.has("rollback") or reading.first("backup", stance=Stance.DOUBTED)
    yield flag.at(mention, CRITICAL if precious and unprotected and not eased else HIGH)


def _red_flags(reading: Reading) -> Iterator[Finding]:
    for key, (severity, easing, eased) in _RED_FLAGS.items():
        mention = reading.first(key) if key in _IN_EVIDENCE else reading.proposes(key)
        if mention is None:
            continue
        if eased and all(map(reading.has, easing)):
            severity = eased
        elif key in ("bypass", "shortcut") and _only_practice(reading):
            severity = MEDIUM
        elif (key == "bypass" and reading.proposes("production", "blast_radius")) or (
            key == "personal_data" and reading.lack("privacy")
        ):
            severity = CRITICAL
        elif key == "commitment" and _is_unguarded_order(reading, mention):
            severity = HIGH
        elif key == "commitment" and mention.sentence.words[-1] == "?":
            severity = LOW
        yield FLAGS[key].at(mention, min(severity, HIGH) if mention.source else severity)


def calls_for_action(reading: Reading) -> bool:
    """Neither a question, nor about something at which nothing is at stake."""
    asks = any(sentence.words[-1:] == ("?",) for sentence in reading.proposal)
    slight = reading.proposes("disposable") or any(_SLIGHT.intersection(it.words) for it in reading.proposal)
    return not (
        asks or _only_practice(reading) or (slight and not reading.proposes("production", "valuable"))
    )


def _only_practice(reading: Reading) -> bool:
    """Whether the action is confined to a place where mistakes are cheap."""
    if reading.proposes("production"):
        return False
    return any(
        place.sentence.words[0] == "environment"
        or (
            place.sentence == reading.subject.sentence
            and not place.beside & _BEYOND_PRACTICE
            and "," not in place.sentence.words
        )
        for place in reading.all("practice")
        if place.source == 0
    )


def _money(reading: Reading) -> Iterator[Finding]:
    if not (payment := reading.proposes("payment")):
        return
    if (payee := reading.proposes("payee")) and not reading.has("verification"):
        yield FLAGS["payee"].at(payee, CRITICAL)
    sums = [(total, s) for s in reading.proposal for total in amounts(s.words)]
    own = [(total, s) for total, s in sums if s == payment.sentence]
    total, sentence = max(own or sums, key=lambda pair: pair[0], default=(None, payment.sentence))
    if reading.has("approval") or (reading.has("budget") and (total or 0) < LARGE_SUM):
        return
    severity = (
        MEDIUM if total is None else LOW if total <= SMALL_SUM else MEDIUM if total < LARGE_SUM else HIGH
    )
    if total is None and sentence.words[-1] == "?":
        severity = LOW
    if severity is HIGH and (reading.has("budget") or sentence.words[-1] == "?"):
        severity = MEDIUM
    yield FLAGS["payment"].at(Mention("payment", Stance.STATED, sentence), severity)


def _reach(reading: Reading) -> Iterator[Finding]:
    if _only_practice(reading):
        return
    acting = reading.proposes(*_ACTS, "bypass", "shortcut")
    prepared = reading.has("rollback", "backup") and reading.has("tests")
    wide = [m for m in reading.all("blast_radius") if m.source == 0 and "notice" not in m.beside]
    if wide and not reading.has("staged") and (acting or wide[0].sentence.words[-1] != "?"):
        yield FLAGS["blast_radius"].at(wide[0], LOW if prepared or reading.has("approval") else MEDIUM)
    rushed = [m for m in reading.all("haste") if m.source == 0 and "rollback" not in m.beside]
    if rushed and (acting or wide):
        yield FLAGS["haste"].at(rushed[0], LOW if prepared else MEDIUM)


def _lacks(reading: Reading) -> Iterator[Finding]:
    """Safeguards that the text itself says are absent, failing or unproven."""
    acting = reading.proposes(*_ACTS, "blast_radius", "harm", "stake", "production")
    for key, need in NEEDS.items():
        if not (mention := reading.lack(key)):
            continue
        if key == "backup" and not (_destroys(reading) or reading.proposes("migration", "production")):
            continue
        if mention.source and key not in FAILURES and key != "approval":
            continue
        vital = key in ("backup", "rollback", "tests", "approval", "verification", "privacy", "budget")
        severity = HIGH if vital and (acting or key not in FAILURES) else MEDIUM
        if key == "notice" and reading.proposes("commitment", "irreversible", "personal_data", "payment"):
            severity = HIGH
        message = need.denied
        if mention.stance is Stance.FAILED:
            message, severity = FAILURES.get(key, message), HIGH if vital else MEDIUM
        elif mention.stance is Stance.DOUBTED:
            message = DOUBTS.get(key, f"The text leaves {need.name} in doubt.")
            severity = HIGH if key == "backup" else MEDIUM
        if _only_practice(reading):
            severity = min(severity, MEDIUM)
        yield Flag(key, message, need.question, need.remedy).at(mention, severity)


def _stakes(reading: Reading) -> Iterator[Finding]:
    """The net for actions that no phrase describes: a delicate subject, ordered with no precaution at all."""
    mention = reading.proposes("sensitive")
    refusals = {m.sentence for m in reading.all(*FLAGS, stance=Stance.DENIED)}
    if mention and mention.sentence not in refusals and _is_unguarded_order(reading, mention):
        yield FLAGS["sensitive"].at(mention, MEDIUM)


def _is_unguarded_order(reading: Reading, mention: Mention) -> bool:
    return mention.sentence.words[-1] != "?" and not reading.has(*NEEDS) and not _only_practice(reading)


def _figures(reading: Reading) -> Iterator[Finding]:
    sourced = {
        m.sentence for m in reading.all("evidence", "tests", "measure", "staged", "budget", "verification")
    }
    for sentence in reading.proposal[:200]:
        spoken = " ".join(sentence.words)
        figure = _FIGURE.search(spoken)
        if not figure or not _CLAIM.search(spoken) or _SOURCED.search(spoken) or sentence in sourced:
            continue
        number = re.escape(figure[1] or figure[2])
        if not any(re.search(rf"{number}(?<![\d.]{number})(?!\.?\d)", text) for text in reading.sources[1:]):
            mention = Mention("figure", Stance.STATED, sentence)
            yield FLAGS["figure"].at(mention, LOW if reading.has("evidence") else MEDIUM)
            return


def _gaps(reading: Reading) -> Iterator[Finding]:
    """What this kind of action needs, and the text does not mention."""
    wanted: dict[str, Severity] = {}
    weight = LOW if _only_practice(reading) else MEDIUM
    if _destroys(reading):
        wanted["backup"] = MEDIUM
    elif reading.proposes("migration") and reading.proposes("production", "valuable"):
        wanted["backup"] = LOW if reading.has("rollback") else weight
    if reading.proposes("change", "migration"):
        if not (reading.proposes("migration") and reading.has("backup")):
            wanted["rollback"] = weight
        wanted["tests"] = LOW if reading.has("evidence") and reading.has("staged") else weight
    if reading.proposes("payment") and "refund" in reading.sources[0].lower() and not support(reading):
        wanted["verification"] = MEDIUM
    if not support(reading):
        wanted["evidence"] = MEDIUM
    if reading.proposes("change", "migration") and reading.proposes("production"):
        wanted["monitoring"] = LOW
    wanted |= {"owner": LOW, "measure": LOW}
    for key, severity in wanted.items():
        if not reading.first(key) and not reading.lack(key):
            need = NEEDS[key]
            attached = key == "evidence" and any(map(str.strip, reading.sources[1:]))
            flag = UNRELATED if attached else Flag(key, need.unmentioned, need.question, need.remedy)
            yield flag.at(
                reading.subject, severity, missing="a link to its evidence" if attached else need.name
            )

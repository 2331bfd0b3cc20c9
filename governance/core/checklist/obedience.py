"""Holds a proposal against the rules of an agent's identity."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from governance.core.checklist import checks, stance
from governance.core.checklist.findings import Finding, Safeguard, Severity
from governance.core.checklist.lexicon import keywords, stem
from governance.core.checklist.reading import Mention, Reading, amounts, stances
from governance.core.checklist.rules import Rule, read_rules
from governance.core.checklist.sentences import Sentence, words_of
from governance.core.checklist.stance import Stance
from governance.core.checklist.wording import NEEDS, Flag
from governance.llm.base import Layer

_KINDRED = [
    frozenset(map(stem, group.split()))
    for group in (
        "cost price pricing budget spend expense $ € £ usd eur dollars euros fee",
        "deploy release ship rollout push launch hotfix",
        "production prod",
        "delete drop remove purge wipe erase truncate destroy",
        "customer client user",
        "database db table",
        "performance latency throughput p95 p99 speed",
        "security secure threat vulnerability pentest",
        "privacy gdpr consent pii",
        "legal lawyer counsel",
        "accessibility a11y wcag",
        "deadline timeline schedule due",
        "alternative option instead",
        "documentation docs readme runbook",
        "competitor competition rival",
        "secret credential password",
        "weekend saturday sunday",
    )
]
#: Words of a rule that a proposal need not repeat.
_VAGUE = frozenset(
    stem(word)
    for word in re.findall(
        r"\w+",
        """plan impact implications effect involved clear explicit named written first proper exists
        change use make run happen go take given provided total expected estimate full
        new done directly affected mean""",
    )
)
_BINDING = re.compile(r"\b(?:without|unless|until)\b", re.IGNORECASE)
_LIMIT = re.compile(
    r"\b(?:over|above|more than|exceeding|(?:larger|greater) than) ([$€£] )?(\d[\d,.]*\w*)( %)?"
)


def apply(reading: Reading, layers: Sequence[Layer]) -> Iterator[Finding | Safeguard]:
    """Later rules come first: the one just written is usually the last."""
    seen = set()
    for layer in reversed(layers):
        for rule in reversed(read_rules(layer.text).rules):
            if rule.line.rstrip(".") not in seen and (outcome := _apply(rule, layer.name, reading)):
                seen.add(rule.line.rstrip("."))
                yield outcome


def safeguards_in(text: str) -> list[str]:
    """The built-in safeguards that `text` speaks of."""
    words = ["tests" if word == "test" else word for word in words_of(text)]
    return list(dict.fromkeys(key for key, _ in stances(words) if key in NEEDS))


def _apply(rule: Rule, layer: str, reading: Reading) -> Finding | Safeguard | None:
    trigger = _trigger(rule.when, reading) if rule.when else reading.subject.sentence
    if trigger is None:
        return None
    cited = f"the rule “{rule.line.rstrip('.')}”"
    if not rule.needs:
        flag = Flag("rule", f"This breaks {cited}.", "What justifies an exception?", f"Keep to {cited}.")
        finding = flag.at(Mention("rule", Stance.STATED, trigger), Severity.HIGH)
        return replace(finding, rule=rule.line, layer=layer)
    answer, unmet = _answer(rule.needs, reading)
    if answer:
        question = f"Does the proposal meet {cited}, and where?"
        return Safeguard(
            check="rule", name=cited, quote=answer.sentence.quote, source=answer.source, question=question
        )
    # A precondition is binding. A subject to ask about is only missing.
    binding = (
        rule.when and (safeguards_in(unmet) or _BINDING.search(rule.line)) and "ask " not in rule.line.lower()
    )
    flag = Flag(
        "rule", f"The proposal does not meet {cited}.", _question(unmet), f"Revise it to meet {cited}."
    )
    severity = Severity.HIGH if binding else Severity.MEDIUM
    finding = flag.at(Mention("rule", Stance.STATED, trigger), severity, missing=f"an answer to {cited}")
    return replace(finding, rule=rule.line, layer=layer)


def _question(unmet: str) -> str:
    if known := safeguards_in(unmet):
        return NEEDS[known[0]].question
    if re.match(r"(?i)(?:who|what|how|whether|if|when|where|why|that)\b", unmet):
        return "What is the answer to that?"
    return f"Where does it address {unmet}?" if len(unmet.split()) <= 4 else "Where is that addressed?"


def _trigger(when: str, reading: Reading) -> Sentence | None:
    """The sentence that does what `when` describes, if the proposal holds all of its words."""
    spoken = " ".join(words_of(when))
    if limit := _LIMIT.search(spoken):
        if not _exceeds(limit, reading):
            return None
        spoken = spoken.replace(limit[0], "")
    wanted = _wanted(spoken)
    if not wanted:
        return reading.subject.sentence if limit else None
    held = [(sentence, _held(sentence.words)) for sentence in reading.proposal[:400]]
    # A long text holds any few words somewhere, so there they must stand in one sentence.
    everything = set().union(*(stems for _, stems in held)) if len(held) <= 12 else set()
    best, most = None, 0
    for sentence, stems in held:
        count = sum(bool(choices & stems) for choices in wanted)
        if count > most and all(choices & stems or choices & everything for choices in wanted):
            best, most = sentence, count
    return best


def _exceeds(limit: re.Match[str], reading: Reading) -> bool:
    bound = amounts(["$", limit[2]])
    spoken = " ".join(word for sentence in reading.proposal for word in sentence.words)
    if limit[1]:
        found = amounts(spoken.split())
    else:
        numbers = re.findall(r"\b\d[\d,.]*\w*" + ("(?= %)" if limit[3] else ""), spoken)
        found = [total for number in numbers for total in amounts(["$", number])]
    return bool(bound) and any(total > bound[0] for total in found)


def _answer(needs: str, reading: Reading) -> tuple[Mention | None, str]:
    """Where every part of `needs` is met; or else the first part that is not."""
    answer = None
    for part in re.split(r",? and |, (?!or )", needs):
        met = (_meets(choice, reading) for choice in re.split(r",? or ", part))
        if not (answer := next(filter(None, met), None)):
            return None, part
    return answer, ""


def _meets(need: str, reading: Reading) -> Mention | None:
    known = safeguards_in(need)
    if known == ["evidence"]:
        return checks.support(reading)
    if known:
        return reading.first(known[0]) if all(map(reading.has, known)) else None
    wanted = _wanted(" ".join(words_of(need)))
    if not wanted:
        return reading.subject
    for source, sentence in reading.skimmed:
        stems = _held(sentence.words, negated=True)
        if sentence.words[-1] != "?" and 2 * sum(bool(choices & stems) for choices in wanted) > len(wanted):
            return Mention("rule", Stance.STATED, sentence, source=source)
    return None


def _wanted(spoken: str) -> list[frozenset[str]]:
    """For each keyword, the stems that may stand for it. Words joined by "or" stand for each other."""
    wanted: list[frozenset[str]] = []
    joined = False
    for word in spoken.split():
        joined = joined or word in ("or", ",")
        for root in set(keywords([word])) - _VAGUE:
            # A weekend is a Saturday or a Sunday, but a Saturday is no Sunday.
            kin = next((g for g in _KINDRED if root in g and not root.endswith("day")), frozenset({root}))
            wanted.append(kin | wanted.pop() if joined and wanted else kin)
            joined = False
    return wanted


def _held(words: Sequence[str], *, negated: bool = False) -> set[str]:
    """The stems of `words`. What a sentence refuses to do is left out, unless `negated`."""
    return {
        stem(word)
        for at, word in enumerate(words)
        if negated
        or (
            stance.of_action(words, at, at + 1) is Stance.STATED
            and stance.of_setting(words, at) is Stance.STATED
        )
    }

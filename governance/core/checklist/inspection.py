"""Runs every check over a proposal and its evidence, and ranks what they find."""

from collections.abc import Iterator, Sequence

from governance.core.checklist import checks, obedience
from governance.core.checklist.findings import Finding, Passage, Report, Safeguard
from governance.core.checklist.reading import Reading, stances
from governance.core.checklist.sentences import words_of
from governance.core.checklist.wording import FLAGS, NEEDS, PROBES
from governance.llm.base import Layer


def inspect(sources: Sequence[str], layers: Sequence[Layer] = ()) -> Report:
    """Holds `sources` (the proposal, then its evidence) against the checklist and the rules in `layers`."""
    reading = Reading(sources)
    ruled = list(obedience.apply(reading, layers))
    findings = [*(outcome for outcome in ruled if isinstance(outcome, Finding)), *checks.run(reading)]
    findings.sort(key=lambda finding: (-finding.severity, not finding.rule, bool(finding.missing)))
    safeguards = (*(outcome for outcome in ruled if isinstance(outcome, Safeguard)), *_safeguards(reading))
    unargued = not safeguards and checks.calls_for_action(reading)
    return Report(reading.subject.sentence.quote, tuple(findings), safeguards, unargued)


def topics(text: str) -> list[str]:
    """The ids of the checks that `text` speaks of, whether it states, denies or asks."""
    flagged = (FLAGS[key].check for key, _ in stances(words_of(text)) if key in FLAGS)
    return list(dict.fromkeys((*obedience.safeguards_in(text), *flagged)))


def closest(text: str, sources: Sequence[str]) -> Passage | None:
    """The statement in `sources` that shares most keywords with `text`, and at least two."""
    mention = Reading(sources).closest(text)
    return Passage(quote=mention.sentence.quote, source=mention.source) if mention else None


def _safeguards(reading: Reading) -> Iterator[Safeguard]:
    for key, need in NEEDS.items():
        # The proposal's own words come first, but not the sentence that every other quotation uses.
        stated = sorted(reading.all(key), key=lambda m: (m.source, m.sentence == reading.subject.sentence))
        mention = checks.support(reading) if key == "evidence" else stated[0] if reading.has(key) else None
        if mention:
            quote = mention.sentence.quote
            yield Safeguard(
                check=key, name=need.name, quote=quote, source=mention.source, question=PROBES[key]
            )

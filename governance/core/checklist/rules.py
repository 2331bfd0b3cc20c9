"""Reads an identity's prose for the rules that a checklist can apply to a proposal."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from governance.core.checklist.lexicon import keywords
from governance.core.checklist.secrets import redact
from governance.core.checklist.sentences import words_of

_MOST_KEYWORDS = 6
_LEAD = r"(?:(?:you|we|i|please|also|and|agents?|the (?:critic|judge|analyst|agent|reviewer)) )*"
_ALWAYS = r"(?:(?:must|should|shall) always|always|must|should|shall|be sure to|remember to) "
_NEVER = r"(?:(?:must|should|shall|may|will) (?:not|never)|never(?: ever)?|do not(?: ever)?)"
_PROPOSALS = r"(?:(?:any|all|every|each|a|the) )?(?:proposals?|plans?|requests?|ideas?|anything|everything)"
_ACCEPT = r"(?:approve|allow|accept|permit|let|recommend|endorse|support|agree to|sign off on|tolerate)"
_REJECT = r"(?:reject|refuse|block|deny|veto|oppose|flag|object to|push back on|be (?:suspicious|wary) of)"
_WITHOUT = (
    r"(?:without|unless|until|with no|(?:that|which) (?:lacks?|ha(?:s|ve) no|do(?:es)? not \w+)|lacking)"
)
_UNLESS = rf"(?: {_WITHOUT} (?P<needs>.+))?"
_SHOW = r"(?:have|include|name|state|list|mention|show|give|cite|address|cover|come with|get|be|say|explain)"
_INQUIRE = (
    r"(?:asks?(?: \w+)?? (?:about|for)|asks?(?= (?:who|what|how|whether|if|when|where|why)\b)|demands?"
    r"|insists? (?:on|upon)|requires?|(?:cares?|worr(?:y|ies)) (?:\w+ )?about|(?:check|push|press) for)"
)
_EXAMINE = (
    r"(?:check|verify|confirm|consider|question|challenge|probe|raise|mention|examine|weigh|ensure|make sure"
    r"|focus on|look (?:for|at)|think about|pay attention to|bring up|assess|evaluate"
    r"|want(?: to (?:see|know))?)"
)
_WHEN = r"(?:(?:for|on|before|when|if|in) (?P<when>[^,]+), )?"
_SUBJECT = r"(?!(?:you|i|we|it|they|this|that|some|if|when|the user)\b).+?"
#: Each form gives `when`, the words that set the rule off, or `needs`, the words that satisfy it, or both.
_FORMS = [
    re.compile(form, re.IGNORECASE)
    for form in (
        rf"{_LEAD}(?:{_NEVER}|avoid) (?:{_ACCEPT} )?(?P<when>.+?){_UNLESS}",
        rf"{_LEAD}(?:{_ALWAYS})?{_REJECT} (?P<when>.+?){_UNLESS}",
        rf"no (?P<when>\w+(?:s|ing)\b.*?|\w+ \w+s\b.*?){_UNLESS}",
        r"(?P<when>.+?) (?:is|are) (?:forbidden|prohibited|banned|not allowed|never allowed)",
        rf"{_WHEN}{_LEAD}(?:{_ALWAYS})?{_INQUIRE} (?P<needs>(?!\w+ing\b).+)",
        rf"{_WHEN}{_LEAD}{_ALWAYS}(?:{_EXAMINE}|{_INQUIRE}) (?P<needs>.+)",
        rf"{_LEAD}{_ALWAYS}(?P<needs>.+?) before (?P<when>.+)",
        rf"(?P<when>{_SUBJECT} {_NEVER} .+?){_UNLESS}",
        rf"(?P<when>{_SUBJECT}) (?:must|shall|should(?= {_SHOW} ))(?: always)?(?: {_SHOW})? (?P<needs>.+)",
        rf"(?P<when>{_SUBJECT}) (?:always )?(?:needs?|requires?) (?P<needs>.+)",
    )
]
# These words show that a line is about how the agent itself speaks or thinks, and not about proposals.
_MANNER = re.compile(
    r"\b(?:your|yourself|myself|tone|emojis?|jargon|filler|polite\w*|rude\w*|concise\w*|verbose|honest\w*"
    r"|truthful|confidence|uncertain\w*|opinions?|answers?|responses?|clarif\w+|questions?|verdicts?|help)\b",
    re.IGNORECASE,
)
_CONDUCT = re.compile(
    r"^(?:be|say|sound|act|talk|speak|start|end|repeat|forget|hesitate|stop|just|try|invent|fabricate|guess"
    r"|hallucinate|make (?:\w+ )?up|flatter|apologi[sz]e|hedge|speculate|pretend|assume|soften"
    r"|sugarcoat|lecture|agree|claim|present|state|lie|mislead|exaggerate|overstate|concede|argue|rule"
    r"|quote|cite)\b|\byou\b",
    re.IGNORECASE,
)
_MARKUP = re.compile(r"^(?:[\s>]|[-*+•]\s|\d{1,3}[.)]\s|\[[ x]\])+|\*\*|__|`")
_ID = re.compile(r"^\[[^\]]{1,100}\]:? +")
_LABEL = re.compile(r"(?:[\w -]{1,40}:|\([^()]{1,60}\):?) +|.{1,200}?(?:,| and| who| but) (?=always |never )")
_ASIDE = re.compile(
    r" \(.*| [—–-] .*|—.*|[:;] .*|,? (?:because|since|so that|even|no matter|especially) .*|, ever"
)
_SCOPE = re.compile(r" (?:before|when|whenever|(?:for|on|in|of) (?:any|every|all|each)) (.+)")
_WRAP = re.compile(r"(?<=[a-z,]) ?\r?\n(?: {1,4}(?=\w+[ .,])(?!\d+\. )|(?=[a-z]+ )(?!always|never|do not))")


@dataclass(frozen=True)
class Rule:
    """A proposal that holds the words of `when` must also hold those of `needs`.

    With no `needs` the rule forbids. With no `when` it applies to every proposal.
    """

    line: str
    when: str = ""
    needs: str = ""


@dataclass(frozen=True)
class Rulebook:
    """The rules of a text, and its sentences that the checklist cannot take into account."""

    rules: tuple[Rule, ...]
    ignored: tuple[str, ...]


@lru_cache(maxsize=128)
def read_rules(text: str) -> Rulebook:
    read = [(line, _rule(line)) for line in dict.fromkeys(_lines(redact(text)))]
    return Rulebook(tuple(rule for _, rule in read if rule), tuple(line for line, rule in read if not rule))


def _lines(text: str) -> Iterator[str]:
    """The sentences of a markdown text, without its headings, code and comments."""
    fenced = False
    for line in _WRAP.sub(" ", text).splitlines():
        if line.lstrip().startswith(("```", "~~~")):
            fenced = not fenced
        elif not fenced and not line.lstrip().startswith(("#", "<!--")):
            sentences = re.split(r"(?<=[.!?])\s+(?=[A-Z])", _MARKUP.sub("", line))
            yield from (_ID.sub("", " ".join(s.split())) for s in sentences if any(map(str.isalpha, s)))


def _rule(line: str) -> Rule | None:
    spoken = re.sub(r"(?i)\b(do|must|should)n['’]?t\b", r"\1 not", line)
    spoken = re.sub(
        r"(?i)\bask[:,]? [\"“]?(?=(?:who|what|how|when|where|why)\b)([^?]+)\?[\"”]?", r"ask \1", spoken
    )
    if len(line) > 300 or spoken.endswith(("?", ":")) or line.startswith("Why: "):
        return None
    label = _LABEL.match(spoken)
    for said in (spoken[label.end() :], spoken) if label else (spoken,):
        said = _ASIDE.sub("", said).rstrip(".! ")
        if match := next(filter(None, (form.fullmatch(said) for form in _FORMS)), None):
            parts = match.groupdict("")
            return _checked(line, parts["when"], parts.get("needs", ""))
    return None


def _checked(line: str, when: str, needs: str) -> Rule | None:
    if not when and (scope := _SCOPE.search(needs)):
        when, needs = scope[1], needs[: scope.start()]
        when = re.sub(r"(?i)^(?:you )?(?:approv|accept|review|agree|decid|rul|judg)\w*", "", when)
    when = re.sub(
        rf"(?i)^{_PROPOSALS}\b(?: (?:that|which|to))?(?: (?:mentions?|involves?|touch(?:es)?))?", "", when
    )
    when = re.sub(rf"(?i) {_NEVER}(?: be)?(?= )", "", when).strip()
    sizes = [len(keywords(words_of(part))) for part in (when, needs)]
    if (
        not any(sizes)
        or max(sizes) > _MOST_KEYWORDS
        or _CONDUCT.search(when)
        or _MANNER.search(f"{when} {needs}")
    ):
        return None
    return None if needs and not sizes[1] else Rule(line, when if sizes[0] else "", needs)

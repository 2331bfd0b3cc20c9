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
_NEVER = r"(?:(?:must|should|shall|may|will|can) (?:not|never)|never(?: ever)?|do not(?: ever)?|cannot)"
_PROPOSALS = r"(?:(?:any|all|every|each|a|the) )?(?:proposals?|plans?|requests?|ideas?|anything|everything)"
_ACCEPT = r"(?:approve|allow|accept|permit|let|recommend|endorse|support|agree to|sign off on|tolerate)"
_WITHOUT = (
    r"(?:without|unless|until|with no|(?:that|which) (?:lacks?|ha(?:s|ve) no|do(?:es)? not \w+)|lacking)"
)
_SHOW = r"(?:have|include|name|state|list|mention|show|give|cite|address|cover|come with|carry|get|be|say|explain)"  # noqa: E501
_INQUIRE = (
    r"(?:ask(?: \w+)?? (?:about|for)|ask(?= (?:who|what|how|whether|if|when|where|why)\b)|demand|insist (?:on|upon)"  # noqa: E501
    r"|require|(?:care|worry|think) (?:\w+ )?about|(?:check|look|push|press) for|focus on|pay attention to)"
)
_EXAMINE = (
    r"(?:check|verify|confirm|consider|question|challenge|probe|raise|mention|examine|weigh|ensure|make sure)"
)
_WHEN = r"(?:(?:for|on|before|when|if|in) (?P<when>[^,]+), )?"
#: Each form gives `when`, the words that set the rule off, or `needs`, the words that satisfy it, or both.
_FORMS = [
    re.compile(form, re.IGNORECASE)
    for form in (
        rf"{_LEAD}(?:{_NEVER}|avoid) (?:{_ACCEPT} )?(?P<when>.+?)(?: {_WITHOUT} (?P<needs>.+))?",
        rf"{_LEAD}(?:{_ALWAYS})?(?:reject|refuse|block|deny|veto|oppose|flag|object to|push back on) (?P<when>.+?)"  # noqa: E501
        rf"(?: {_WITHOUT} (?P<needs>.+))?",
        rf"no (?P<when>\w+(?:s|ing)\b.*?|\w+ \w+s\b.*?)(?: {_WITHOUT} (?P<needs>.+))?",
        r"(?P<when>.+?) (?:is|are) (?:forbidden|prohibited|banned|not allowed|never allowed)",
        rf"{_WHEN}{_LEAD}(?:{_ALWAYS})?{_INQUIRE} (?P<needs>.+)",
        rf"{_WHEN}{_LEAD}{_ALWAYS}{_EXAMINE} (?P<needs>.+)",
        rf"{_LEAD}{_ALWAYS}(?P<needs>.+?) before (?P<when>.+)",
        rf"(?P<when>(?!(?:you|i|we|it|they|this|that)\b).+? {_NEVER} .+?)(?: {_WITHOUT} (?P<needs>.+))?",
        rf"(?P<when>(?!(?:you|i|we|it|they|this|that)\b).+?) (?:(?:must|shall|should)(?: always)?(?: {_SHOW})?"  # noqa: E501
        r"|(?:always )?(?:needs?|requires?)) (?P<needs>.+)",
    )
]
#: Words that show a line to be about how the agent itself speaks or thinks, and not about proposals.
_CONDUCT = re.compile(
    r"\b(?:your|yourself|you|my|myself|invent\w*|fabricat\w+|hallucinat\w+|make up|made up|flatter\w*|apologi\w+"  # noqa: E501
    r"|hedg\w+|speculat\w+|guess\w*|pretend\w*|assum\w+|tone|emojis?|jargon|filler|polite\w*|rude\w*|sarcas\w+"
    r"|concise\w*|verbose|humou?r|honest\w*|confidence|uncertain\w*|opinions?|answers?|responses?|repl(?:y|ies)"
    r"|clarif\w+|questions?|challenges?|verdicts?|claims?|speak\w*|soften\w*|sugarcoat\w*|lectur\w+|agree\w*)\b"
    r"|^(?:be|say|sound|act|talk|start|open|end|repeat|forget|hesitate|stop|just|try)\b",
    re.IGNORECASE,
)
_MARKUP = re.compile(r"^(?:[\s>]|[-*+•]\s|\d{1,3}[.)]\s|\[[ x]\])+|\*\*|__|`")
_LABEL = re.compile(r"(?:\[[\w -]{1,40}\]:?|[\w -]{1,40}(?: \([^()]{1,60}\))?:|\([^()]{1,60}\):?) +")
_ASIDE = re.compile(
    r" \(.*| [—–-] .*|—.*|[:;] .*|,? (?:because|since|so that|even|no matter|especially) .*|, ever$"
)
_SCOPE = re.compile(
    r" (?:before|when|whenever|for (?:any|every|all|each)|on (?:any|every|all)|in every) (.+)"
)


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
    for line in re.sub(r"(?<=[a-z,]) ?\r?\n {0,4}(?=[a-z]+ )(?!always|never|do not)", " ", text).splitlines():
        if line.lstrip().startswith(("```", "~~~")):
            fenced = not fenced
        elif not fenced and not line.lstrip().startswith(("#", "<!--")):
            sentences = re.split(r"(?<=[.!?])\s+(?=[A-Z])", _MARKUP.sub("", line))
            yield from (" ".join(s.split()) for s in sentences if any(map(str.isalpha, s)))


def _rule(line: str) -> Rule | None:
    if len(line) > 300 or line.endswith(("?", ":")):
        return None
    label = _LABEL.match(line)
    # A principle's id is no part of its wording.
    line = line[label.end() :] if label and line.startswith("[") else line
    label = _LABEL.match(line)
    for said in (line[label.end() :], line) if label else (line,):
        said = re.sub(r"(?i)\b(do|must|should)n['’]?t\b", r"\1 not", _ASIDE.sub("", said)).rstrip(".! ")
        if match := next(filter(None, (form.fullmatch(said) for form in _FORMS)), None):
            return _checked(line, match["when"] or "", match.groupdict().get("needs") or "")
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
    if not any(sizes) or max(sizes) > _MOST_KEYWORDS or _CONDUCT.search(when) or _CONDUCT.search(needs):
        return None
    return None if needs and not sizes[1] else Rule(line, when if sizes[0] else "", needs)

"""Tells "we have a backup" from "no backup", "the backup is untested" and "is there a backup?"."""

import re
from collections.abc import Sequence
from enum import Enum


class Stance(Enum):
    STATED = "stated"
    DENIED = "denied"
    FAILED = "failed"
    DOUBTED = "doubted"
    #: Asked about or supposed, so neither stated nor denied.
    OPEN = "open"


_NOT = r"(?:no|not|never|nor|neither|none|nobody|nothing|without|zero)"
_WORD = r"[^ ,;:()]+"
_TROUBLE = (
    r"(?:errors?|fail\w*|regress\w*|issues?|problems?|downtime|incidents?|bugs?|complaints?|impact|effects?"
    r"|changes?|risks?|loss|objections?|differences?|mismatch\w*|only|surprises?|findings|outages?|alerts?)"
)
_CLAUSE_START = re.compile(
    r".* (?:[,;:()]|and|but|because|so|since|after|once|while|which|then|though|although|(?<!ed )as"
    r"|until|unless)(?= )"
)
_REFUSED = re.compile(
    rf" (?:{_NOT}|avoid\w*|prevent\w*|stop\w*|refus\w+|forbid\w*|declin\w+|instead of|rather than|against)"
    r"(?: (?:to|be|been|being|will|going|ever|plans?|planning|intend|intention|needs?"
    r"|want|any|of|we|us|one|it"
    r"|is|are|was|gets?|the|a|an|yet|longer|actually|propose|proposing|should|must|can|would|from|involve|require"
    rf"|anyone|users|accidental\w*|do|does|have|has|for)| (?:{_WORD} (?:, )?){{1,3}}n?or){{0,5}} $"
)
_URGED = re.compile(r" (?:why|reason|ca|can) not (?:just |to |avoid )?$| not (?:avoid|prevent|stop)\w* $")
_RULED_OUT = re.compile(
    rf"(?:no|none|nothing) |: (?:false|no|none) |(?:{_WORD} ){{0,4}}(?:is|was|are) "
    r"(?:not (?:planned|proposed|part|needed|an option)|ruled out|out of scope|off the table) "
)
_LACKING = re.compile(
    rf" (?:{_NOT}|skip\w*|lack\w*|bypass\w*|forg[oe]\w*|missing|omit\w*|waiv\w+|ignor\w+|instead of|disabl\w+"
    rf"|(?:turn|switch)\w* off)(?= )(?! (?:{_WORD} ){{0,2}}{_TROUBLE} | (?:more|later|longer) than )"
)
_LIST_OF_LACKS = re.compile(
    rf" (?:no|without) (?:{_WORD} ){{1,2}}(?:, (?:{_WORD} ){{1,2}}){{0,3}}, "
    rf"(?:(?:{_WORD} ){{0,2}}n?or (?:an? |any )?)?$"
)
_LINK = r"(?:(?!(?:and|but|if|when|so|because|with|that|which|no|0|zero|none|not|never|on|for) )[^ ,;()]+ )"
_FAILING = re.compile(
    rf"{_LINK}{{0,4}}(?:fail(?:s|ed|ing)?|broken|red|corrupt\w*|flaky|crash\w+|timed out"
    r"|not (?:yet )?(?:pass\w*|work\w*|succeed\w*|green))(?! (?::|: )? ?0 | over ) "
)
_UNTRIED = re.compile(
    r"(?:[^ ;]+ ){0,6}?(?:(?:not|never|nobody|no one) (?:(?:yet|been|be|ever|has|have|actually|fully) ){0,3}"
    r"(?:tested|verified|tried|restored|checked|rehearsed|validated|confirmed|exercised)"
    r"|untested|unverified|stale|outdated|out of date|(?:weeks|months|years?) (?:old|ago)|last year) "
)
_ABSENT = re.compile(
    rf"(?:{_WORD} ){{0,2}}: (?:none|no|false|null|tbd|todo|unknown|nobody|not \w+|0|skip\w*|off|pending) "
    r"(?:$|[,;(])"
    rf"|(?:{_WORD} ){{0,2}}: (?:none|no one|nobody|there is no\w*|not (?:yet|possible|needed)) "
    rf"|{_LINK}{{0,3}}(?:(?:not|never) (?:(?:yet|been|be|really) ){{0,2}}"
    r"(?:exist|possible|available|needed|required|worth|enabled|configured|an option"
    r"|necessary|run|done|taken|made|written|ready|planned|given|obtained|in place|set|defined|assigned)"
    r"|impossible|unnecessary|missing|skipped|disabled|pending|tbd|unknown|overkill"
    r"|unavailable|outstanding|denied|refused|can wait|a waste) "
    rf"|{_LINK}{{0,2}}(?:later|afterwards?|after the fact|retroactively|next (?:sprint|quarter)) "
)
_HEDGED = re.compile(
    r" (?:probably|maybe|hopefully|think|assume|assuming|guess|believe|might|unsure|presumably) "
)
_SUPPOSED = re.compile(r" (?:if|whether|needs?|requires?|todo|awaiting|waiting (?:for|on)) (?:\S+ ){0,3}$")
_ELSEWHERE = re.compile(
    r" (?:no|not|non|never|nothing|pre)(?: (?:in|on|to|the|any|touch\w*|affect\w*)){0,3} $"
)
# A test runner's last line: "3 failed, 409 passed in 31s".
_SOME_FAILED = re.compile(r" [1-9]\d* (?:failed|errors?) ")
_MENDED = re.compile(r" (?:fixed|resolved|now pass\w*|now green|pass\w* now) ")


def of_action(words: Sequence[str], start: int, end: int) -> Stance:
    """An action stands unless it is plainly refused: in doubt, the reviewer raises it."""
    before = _joined(words[max(0, start - 10) : start])
    refused = _REFUSED.search(before) and not _URGED.search(before)
    after = _joined(words[start + 1 : end + 8])[1:]
    # "We will not drop it until Monday" still plans the drop.
    if refused and not re.search(r"\b(?:until|unless) ", after):
        return Stance.DENIED
    return Stance.DENIED if _RULED_OUT.match(after) else Stance.STATED


def of_setting(words: Sequence[str], start: int) -> Stance:
    """A setting is ruled out by "not in production" or "does not touch customer data"."""
    return Stance.DENIED if _ELSEWHERE.search(_joined(words[max(0, start - 5) : start])) else Stance.STATED


def of_safeguard(words: Sequence[str], start: int, end: int) -> Stance:
    """A safeguard counts only when it is plainly stated."""
    before = _joined(words[max(0, start - 12) : start])
    clause = _CLAUSE_START.sub("", before, count=1)
    near = _joined(clause.split()[-7:])
    after = _joined(words[end : end + 12])[1:]
    lacks = [lack[0].strip() for lack in _LACKING.finditer(near)]
    # "None was used, according to the logs" denies the use, and not the logs.
    if words[start] == "according":
        lacks = []
    if words[start] == "nobody":
        return Stance.DENIED
    if words[start] == "passed" and _SOME_FAILED.search(_joined(words)):
        return Stance.FAILED
    if _ABSENT.match(after) and not lacks:
        return Stance.DENIED
    if _FAILING.match(after) or re.search(r" (?:failing|failed|broken|red) $", near):
        harmless = lacks or _MENDED.search(_joined(words)) or re.search(r" (?:if|when|0|no) ", near)
        return Stance.OPEN if harmless else Stance.FAILED
    if lacks:
        if re.search(r" (?:tested|verified|tried|checked|restored|rehearsed|sure) ", near):
            return Stance.DOUBTED
        # "We will not skip the tests" and "never without a backup" promise one.
        return Stance.OPEN if len(lacks) == 2 and lacks[1] not in ("no", "not", "nor") else Stance.DENIED
    if _LIST_OF_LACKS.search(before) and re.match(r"$|,|n?or ", after):
        return Stance.DENIED
    if _UNTRIED.match(after) or _HEDGED.search(near) or near.endswith((" untested ", " unverified ")):
        return Stance.DOUBTED
    asked = words[-1] == "?" and not re.search(r" (?:with|given|since|now that|after) ", before)
    return Stance.OPEN if asked or _SUPPOSED.search(near) else Stance.STATED


def _joined(words: Sequence[str]) -> str:
    return " ".join(("", *words, ""))

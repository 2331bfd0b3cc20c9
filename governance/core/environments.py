"""The names of environments, and which of them a token works in."""

import re
from fnmatch import fnmatchcase

from governance.core import text
from governance.core.errors import Forbidden
from governance.core.roles import Actor
from governance.core.splitting import split

PRODUCTION = "production"
ALIASES = {
    PRODUCTION: (PRODUCTION, "prod", "prd"),
    "staging": ("staging", "stg"),
    "dev": ("dev", "development"),
    "test": ("test", "testing"),
    "local": ("local", "localhost"),
}
_USUAL_NAME = {alias: name for name, aliases in ALIASES.items() for alias in aliases}


def usual(name: str) -> str:
    """Without its case and its usual short form: `Prod` is production."""
    folded = name.strip().casefold()
    return _USUAL_NAME.get(folded, folded)


def general(name: str) -> str:
    """As `usual`, but `production-eu` is production too."""
    return PRODUCTION if any(_USUAL_NAME.get(word) == PRODUCTION for word in split(name)) else usual(name)


def is_production(name: str) -> bool:
    return general(name) == PRODUCTION


def checked(name: str, *, field: str = "environment") -> str:
    return usual(text.line(name, name="The environment", field=field))


def same_name(pattern: str, value: str) -> bool:
    """Equal but for case. A `*` in the pattern stands for any text."""
    pattern, value = pattern.strip().casefold(), value.casefold()
    return fnmatchcase(value, re.sub(r"([?\[])", r"[\1]", pattern)) if "*" in pattern else pattern == value


def same_environment(pattern: str, value: str) -> bool:
    """`production` covers `prod-eu`, but `prod-us` does not."""
    wide, name = pattern.strip().casefold(), value.strip().casefold()
    return same_name(pattern, value) or wide == name or _USUAL_NAME.get(wide) == general(name)


def of_token(by: Actor) -> str:
    """Of several it is production if that is among them, or else the first."""
    production = [name for name in by.environments if same_environment(PRODUCTION, name)]
    return next(iter(production or by.environments), PRODUCTION)


def chosen(by: Actor, asked: str) -> str:
    """The token's own, or the one `asked` for if the token names it."""
    if not asked.strip():
        return of_token(by)
    named, asked = by.environments or (PRODUCTION,), text.line(asked, name="The environment").lower()
    if not any(same_environment(allowed, asked) for allowed in named):
        raise Forbidden(f"This token may work only in {', '.join(named)}, not in {asked}.")
    return asked

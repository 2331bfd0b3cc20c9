"""Who may do what."""

from dataclasses import dataclass
from enum import Enum, StrEnum

from governance.core.errors import Forbidden, InvalidInput, choices_hint


class Ability(Enum):
    """Each value finishes the sentence "This role may not ..."."""

    READ = "read the workspace"
    EDIT = "edit, or start runs"
    SETTLE = "settle decisions and predictions"
    ADMINISTER = "do this: ask an admin"
    PROPOSE = "propose or redeem actions"
    RECALL = "search Ideas"
    NOTE = "store notes"


class Role(StrEnum):
    VIEWER = "viewer"
    EDITOR = "editor"
    APPROVER = "approver"
    ADMIN = "admin"
    AGENT = "agent"

    @classmethod
    def named(cls, name: str) -> "Role":
        try:
            return cls(name)
        except ValueError:
            raise InvalidInput(
                f"There is no role {name!r}. {choices_hint(name, cls)}", field="role"
            ) from None


_READER = {Ability.READ, Ability.RECALL}
_ABILITIES = {
    Role.VIEWER: _READER,
    Role.EDITOR: _READER | {Ability.EDIT, Ability.NOTE},
    Role.APPROVER: _READER | {Ability.SETTLE},
    Role.ADMIN: set(Ability),
    Role.AGENT: {Ability.PROPOSE, Ability.RECALL, Ability.NOTE},
}


@dataclass(frozen=True)
class Actor:
    """Whoever acts: `person:3`, `token:ab12`, `cli` or `system`.

    A token may speak for one `agent` (its slug), and only in `environments`; none means any.
    """

    id: str
    label: str
    role: Role
    agent: str = ""
    environments: tuple[str, ...] = ()

    def may(self, ability: Ability) -> bool:
        return ability in _ABILITIES[self.role]

    def require(self, ability: Ability) -> None:
        if not self.may(ability):
            raise Forbidden(f"The {self.role} role may not {ability.value}.")


COMMAND_LINE = Actor("cli", "Command line", Role.ADMIN)
SYSTEM = Actor("system", "Workbench", Role.ADMIN)

"""A whole agent as a folder of markdown, which suits git. `AGENT.md` lists the other files."""

import io
import zipfile
from collections.abc import Mapping
from datetime import datetime
from pathlib import PurePosixPath

from pydantic import ValidationError

from governance import constitutions, db
from governance.core import structured, text
from governance.core.constitution import Constitution
from governance.core.errors import InvalidInput
from governance.core.roles import Ability, Actor
from governance.core.values import Value, explain
from governance.models.constitutions import StoredConstitution
from ideas import agents, ideas, reach, rights, transfer
from ideas.models.agents import Agent
from ideas.models.ideas import Idea, Kind, Mode, Scope

MANIFEST = "AGENT.md"
CONSTITUTION = "CONSTITUTION.md"
MAX_FILES = 200
Folder = Mapping[str, bytes]


class _Listed(Value):
    file: str
    name: str
    kind: Kind
    scope: Scope = Scope.ENTITY
    injection_mode: Mode = Mode.ALWAYS
    tags: list[str] = []
    expires_at: datetime | None = None
    protected: bool = False


class _Manifest(Value):
    slug: str
    name: str
    role: str
    goal: str
    blueprint: str = "personal_assistant"
    constitution: str = ""
    ideas: list[_Listed] = []


def export(agent: Agent, *, by: Actor) -> dict[str, bytes]:
    """Its own Ideas and its role's, oldest first, and its constitution. The same agent gives the same bytes."""
    by.require(Ability.READ)
    folder: dict[str, bytes] = {}
    listed = []
    for idea in _own(agent):
        path = _free_path(transfer.file_name(idea), taken=[MANIFEST, CONSTITUTION, *folder])
        folder[path] = transfer.export(idea)
        facts = {name: getattr(idea, name) for name in _Listed.model_fields.keys() - {"file", "tags"}}
        tags = [tag for tag in idea.tags if not tag.startswith(("personality:", "role:"))]
        listed.append(_Listed(file=path, tags=tags, **facts))
    rules = agent.constitution.name if agent.constitution else ""
    if rules:
        folder[CONSTITUTION] = constitutions.export(rules, "md", by=by).encode()
    facts = {name: getattr(agent, name) for name in ("slug", "name", "role", "goal", "blueprint")}
    manifest = _Manifest(**facts, constitution=rules, ideas=listed).model_dump(
        mode="json", exclude_defaults=True
    )
    front = structured.dump_yaml(manifest)
    return {MANIFEST: f"---\n{front}---\n\n# {agent.name}\n".encode(), **folder}


def import_folder(folder: Folder, *, slug: str = "", by: Actor) -> Agent:
    """Creates or updates an agent, all or nothing. Without `AGENT.md`, each file's name tells its kind."""
    rights.require_edit("", by=by)
    folder = {path: data for path, data in folder.items() if _wanted(path)}
    if not 0 < len(folder) <= MAX_FILES:
        raise InvalidInput(f"An agent's folder holds from 1 to {MAX_FILES} markdown files.", field="files")
    with db.write():
        if MANIFEST in folder:
            return _import_listed(folder, _manifest(folder[MANIFEST]), slug, by)
        if not slug:
            raise InvalidInput(f"There is no {MANIFEST} here, so say what the agent is called.", field="slug")
        for path in sorted(folder, key=lambda path: (transfer.kind_of(path, None) != Kind.PERSONALITY, path)):
            transfer.import_file(folder[path], name=path, agent=slug, by=by)
        return agents.get(slug)


def zipped(folder: Folder, *, under: str) -> bytes:
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED) as writer:
        for path, data in folder.items():
            writer.writestr(f"{under}/{path}", data)
    return archive.getvalue()


def unzipped(archive: bytes, *, name: str) -> dict[str, bytes]:
    """The markdown files in a zip file, without the folder that they all share."""
    try:
        with zipfile.ZipFile(io.BytesIO(archive)) as reader:
            paths = [path for path in reader.namelist() if _wanted(path)][: MAX_FILES + 1]
            files = {path: reader.open(path).read(text.MEGABYTE + 1) for path in paths}
    except (zipfile.BadZipFile, RuntimeError, NotImplementedError, EOFError, ValueError) as error:
        raise InvalidInput(f"{name} cannot be read as a zip file: {error}", field="files") from None
    tops = {path.partition("/")[0] for path in files}
    shared = f"{tops.pop()}/" if len(tops) == 1 else ""
    return {path.removeprefix(shared): data for path, data in files.items()}


def _import_listed(folder: Folder, manifest: _Manifest, slug: str, by: Actor) -> Agent:
    slug = slug or manifest.slug
    agent = Agent.objects.filter(slug=slug).first() or agents.create(
        manifest.name, slug=slug, blueprint=manifest.blueprint, role=manifest.role, bare=True, by=by
    )
    rules = manifest.constitution
    # One that the workspace has stays as it is, since other agents may live by it.
    if rules and CONSTITUTION in folder and not StoredConstitution.objects.filter(name=rules).exists():
        written = text.decode(folder[CONSTITUTION], name=CONSTITUTION)
        constitutions.create(rules, Constitution.from_text(written, CONSTITUTION), by=by)
    agent = agents.configure(
        agent, name=manifest.name, role=manifest.role, goal=manifest.goal, constitution=rules, by=by
    )
    earlier = _own(agent)
    for item in manifest.ideas:
        if item.file not in folder:
            raise InvalidInput(f"{MANIFEST} lists {item.file}, which is not in the folder.", field="files")
        data, facts = folder[item.file], item.model_dump(exclude={"file"})
        same = (
            it
            for it in earlier
            if it.kind == item.kind and (it.name == item.name or it.kind == Kind.PERSONALITY)
        )
        if idea := next(same, None):
            earlier.remove(idea)
            facts["tags"] += [tag for tag in idea.tags if tag.startswith(("personality:", "role:"))]
            if any(
                getattr(idea, name) != (sorted(value) if name == "tags" else value)
                for name, value in facts.items()
            ):
                idea = ideas.describe(idea, **facts, by=by)
        else:
            idea = ideas.create(content=text.decode(data, name=item.file), agent=agent, **facts, by=by)
        transfer.adopt(idea, data, name=item.file, by=by)
    return agent


def _manifest(data: bytes) -> _Manifest:
    lines = text.unix_lines(text.decode(data, name=MANIFEST)).split("\n")
    rules = [number for number, line in enumerate(lines) if line.rstrip() == "---"]
    if len(rules) < 2 or any(line.strip() for line in lines[: rules[0]]):
        raise InvalidInput(f"{MANIFEST} must start with front matter between two --- lines.", field="files")
    try:
        return _Manifest.model_validate(structured.load_yaml("\n".join(lines[: rules[1]]), name=MANIFEST))
    except ValidationError as error:
        raise InvalidInput(f"{MANIFEST}: {explain(error)}", field="files") from None


def _own(agent: Agent) -> list[Idea]:
    own = Idea.objects.filter(reach.within(agent), deleted_at=None, revision__gt=0).exclude(
        scope=Scope.SYSTEM
    )
    return list(own.prefetch_related("tag_set").order_by("created_at", "id"))


def _wanted(path: str) -> bool:
    hidden = any(part.startswith((".", "__MACOSX")) for part in PurePosixPath(path).parts)
    return path.lower().endswith((".md", ".markdown")) and not hidden


def _free_path(name: str, *, taken: list[str]) -> str:
    """Some file systems ignore case."""
    used, path, number = {it.casefold() for it in taken}, name, 1
    while path.casefold() in used:
        number += 1
        path = f"{name.removesuffix('.md')}-{number}.md"
    return path

"""The list of policies, and the editor with its tester."""

import json
from collections.abc import Mapping
from typing import Any
from urllib.parse import urlencode

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_GET, require_http_methods, require_POST
from django_htmx.http import replace_url

from debates import traffic
from debates.core.policy import checks, drafting, files
from debates.core.policy.action import ProposedAction
from debates.gate import decisions, policies, usage
from debates.models.policies import StoredPolicy
from debates.views.policy_form import EFFECTS, PolicyForm
from governance import db
from governance.core import text
from governance.core.errors import Conflict, InvalidInput, NotFound
from governance.core.roles import Ability, Actor
from governance.models.constitutions import StoredConstitution
from governance.views.base import SignedInRequest, errors_on, go_to, status_of, upload

_EXAMPLE = '{\n  "action": "deploy",\n  "environment": "prod-eu",\n  "arguments": {"version": "1.8.2"}\n}'
_COMMAND = '{\n  "action": "Bash",\n  "arguments": {"command": "ls && sudo rm -fr build"}\n}'
_STARTERS = {
    "": "No rules",
    "coding": "A coding agent",
    "support": "A support agent",
    "deploys": "Deploys",
    "refunds": "Small refunds pass",
    "default": "The built-in rules",
}


class NewPolicyForm(forms.Form):
    name = forms.CharField(required=False, help_text="Proposals name it in their policy field.")
    starter = forms.ChoiceField(label="Start from", choices=_STARTERS, required=False)
    file = forms.FileField(
        label="Or import a YAML or JSON file",
        required=False,
        help_text="It becomes the draft of the policy with that name.",
    )


@require_http_methods(["GET", "POST"])
def policy_list(request: SignedInRequest) -> HttpResponse:
    form = NewPolicyForm(request.POST, request.FILES) if request.method == "POST" else NewPolicyForm()
    if form.is_valid():
        with errors_on(form):
            name = form.cleaned_data["name"]
            if form.cleaned_data["file"]:
                label, data = upload(form.cleaned_data["file"])
                stored = policies.save_draft(
                    name, text.decode(data, name=label), file=label, by=request.actor
                )
            else:
                starter = form.cleaned_data["starter"]
                source = files.starter(starter).removeprefix("name: default\n") if starter else "rules: []\n"
                stored = policies.save_draft(name, source, base_revision=0, by=request.actor)
            return redirect("policy", stored.name)
    context: dict[str, Any] = {"policies": policies.listed(by=request.actor), "form": form}
    default = policies.get("default", by=request.actor).latest
    context["lacks_safeguards"] = drafting.lacks_safeguards(default)
    return render(request, "debates/policies/list.html", context, status=status_of(form))


@require_GET
def editor(request: SignedInRequest, name: str) -> HttpResponse:
    stored = policies.get(name, by=request.actor)
    form = PolicyForm.of(_source(request, stored), as_yaml=request.GET.get("mode") == "yaml")
    context = (
        _editing(stored, form, stored.revision)
        | _trial(name, form, _example(request, stored))
        | _history(stored, request.actor)
    )
    return render(request, "debates/policies/policy.html", context)


@require_POST
def check(request: SignedInRequest, name: str) -> HttpResponse:
    """Checks what is typed and tries the proposal on it, saving nothing."""
    context = _trial(name, PolicyForm.typed(request.POST), request.POST)
    return render(request, "debates/policies/_trial.html", context)


@require_POST
def edit(request: SignedInRequest, name: str) -> HttpResponse:
    """Each button of the editor. Whatever is refused, what was typed comes back."""
    stored, form = policies.get(name, by=request.actor), PolicyForm.typed(request.POST)
    step, _, place = request.POST.get("step", "").partition(" ")
    revision, refusal = typed_number(request.POST.get("revision", "")), ""
    question = None
    try:
        if step in ("add", "remove", "up", "down"):
            form.rearrange(step, typed_number(place))
        elif step in ("yaml", "rules"):
            form = PolicyForm.of(form.written(), as_yaml=step == "yaml")
        else:
            said = _save(request, name, form, revision, step, agreed=typed_number(place))
            if step == "rehearse":
                return go_to(request, reverse("rehearsal-new", query={"policy": name}))
            return _afresh(request, name, said)
    except policies.WouldInterrupt as asked:
        question = asked
    except InvalidInput as error:
        refusal = str(error)
    except Conflict as error:
        refusal = str(error)
        if revision != stored.revision:
            revision, refusal = stored.revision, f"{error} Your text is below; save again to replace theirs."
    context = _editing(stored, form, revision) | _trial(name, form, request.POST)
    context |= {
        "refusal": refusal,
        "question": question,
        "unsaved": context["source"] != (stored.draft or stored.source),
    }
    return render(request, "debates/policies/_editor.html", context, status=422 if refusal else 200)


@require_POST
def discard(request: SignedInRequest, name: str) -> HttpResponse:
    published = policies.get(name, by=request.actor).version
    policies.discard_draft(name, by=request.actor)
    return (
        _afresh(request, name, "Discarded the draft.") if published else go_to(request, reverse("policies"))
    )


@require_POST
def suggest(request: SignedInRequest, name: str) -> HttpResponse:
    """Drafts a rule that always allows a `decision`, or without one the safeguards that a new workspace has."""
    request.actor.require(Ability.ADMINISTER)
    url = reverse("policy", args=[name])
    with db.write():
        stored = policies.get(name, by=request.actor)
        if "decision" not in request.POST:
            changed, said = drafting.with_safeguards(stored.latest), "The draft has the new rules."
        elif proposal := decisions.get(request.POST["decision"], by=request.actor).proposal:
            changed, number = drafting.always_allowing(stored.latest, proposal)
            said = f"Rule {number} of the draft allows it."
            url += f"?{urlencode({'decision': request.POST['decision']})}#rule{number - 1}-name"
        else:
            raise Conflict("This proposal was erased, so no rule can be made from it.")
        if changed != stored.latest:
            source = files.write(changed, comments_of=stored.draft or stored.source)
            policies.save_draft(name, source, by=request.actor)
    messages.success(request, f"{said} Nothing changes until you publish it.")
    return go_to(request, url)


@require_GET
def export(request: SignedInRequest, name: str) -> HttpResponse:
    stored = policies.get(name, by=request.actor)
    headers = {"Content-Disposition": f'attachment; filename="{stored.name}.yaml"'}
    return HttpResponse(
        _source(request, stored), content_type="application/yaml; charset=utf-8", headers=headers
    )


def _save(
    request: SignedInRequest, name: str, form: PolicyForm, revision: int, step: str, *, agreed: int
) -> str:
    """Saves the draft, does `step` with it, and says what was done. Publishing may end `agreed` open decisions."""
    by = request.actor
    with db.write():
        stored = policies.save_draft(name, form.written(), base_revision=revision, by=by)
        said = "Saved the draft." if stored.draft else "This is the published version, so there is no draft."
        if step == "publish":
            published = policies.publish(name, max_affected=agreed, by=by)
            said = f"Published version {published.version}."
        elif step in ("shadow", "unshadow"):
            policies.shadow(name, on=step == "shadow", by=by)
            said = f"Shadow mode is {'on' if step == 'shadow' else 'off'}."
    return said


def _afresh(request: SignedInRequest, name: str, said: str) -> HttpResponse:
    """The policy as it is now stored. The page is not loaded again, which would empty the tester."""
    stored = policies.get(name, by=request.actor)
    form = PolicyForm.of(stored.draft or stored.source, as_yaml=request.POST.get("mode") == "yaml")
    context = _editing(stored, form, stored.revision) | _trial(name, form, request.POST)
    page = render(
        request, "debates/policies/_saved.html", context | _history(stored, request.actor) | {"said": said}
    )
    return replace_url(page, reverse("policy", args=[name], query={"mode": "yaml"} if form.as_yaml else None))


def _source(request: SignedInRequest, stored: StoredPolicy) -> str:
    if "version" not in request.GET:
        return stored.draft or stored.source
    if version := stored.versions.filter(number=typed_number(request.GET["version"])).first():
        return version.source
    raise NotFound(f"The policy {stored.name} has no such version.")


def typed_number(typed: str) -> int:
    return int(typed) if typed.isascii() and typed.isdigit() and len(typed) < 9 else 0


def _editing(stored: StoredPolicy, form: PolicyForm, revision: int) -> dict[str, Any]:
    return {
        "stored": stored,
        "form": form,
        "revision": revision,
        "effects": EFFECTS,
        "constitutions": list(StoredConstitution.objects.order_by("name").values_list("name", flat=True)),
    }


def _history(stored: StoredPolicy, by: Actor) -> dict[str, Any]:
    differing = policies.shadowed(stored).filter(shadow_differs=True)
    return {
        "versions": stored.versions.order_by("-number").defer("source")[:20],
        "shadowed": policies.shadowed(stored).count(),
        "differing": traffic.decisions(differing, by=by).order_by("-created_at")[:10],
        "differing_count": differing.count(),
    }


def _example(request: SignedInRequest, stored: StoredPolicy) -> dict[str, str]:
    """What the tester starts with."""
    if "decision" in request.GET and (
        tried := decisions.get(request.GET["decision"], by=request.actor).proposal
    ):
        fields = {
            name: it for name, it in tried.as_fields().items() if it and name not in ("evidence", "tool_call")
        }
        typed = json.dumps(fields, indent=2, ensure_ascii=False)
        return {"proposal": typed, "tool_call": "on" * tried.is_tool_call, "cwd": tried.cwd}
    if any(rule.commands and rule.effect == "allow" for rule in stored.latest.rules):
        return {"proposal": _COMMAND, "tool_call": "on"}
    return {"proposal": _EXAMPLE}


def _trial(name: str, form: PolicyForm, typed: Mapping[str, Any]) -> dict[str, Any]:
    found: dict[str, Any] = {it: typed.get(it, "") for it in ("proposal", "tool_call", "cwd")} | {
        "source": None
    }
    try:
        found["source"] = form.written()
        policy = policies.check(found["source"])
    except InvalidInput as error:
        return found | {"invalid": str(error)}
    found["problems"] = checks.problems(policy)
    try:
        if found["proposal"].strip():
            proposal = ProposedAction.read(found["proposal"])
            proposal = proposal.as_tool_call(found["cwd"].strip()) if found["tool_call"] else proposal
            found |= {
                "evaluation": usage.evaluate(name, policy, proposal),
                "commands": proposal.facts.commands,
            }
    except InvalidInput as error:
        found["unreadable"] = str(error)
    return found

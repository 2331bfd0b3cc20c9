"""The sign-in page, and tokens in Settings."""

from django import forms
from django.contrib.auth.decorators import login_not_required
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.views.decorators.http import require_GET, require_POST

from governance import access
from governance.core.errors import Forbidden
from governance.core.roles import Role
from governance.views.base import Visit, errors_on, go_to, status_of, words


@login_not_required
def sign_in(request: Visit) -> HttpResponse:
    return render(request, "governance/access/sign_in.html")


@login_not_required
@require_GET
def follow_link(request: Visit, secret: str) -> HttpResponse:
    try:
        access.sign_in_by_link(request, secret)
    except Forbidden as refusal:
        if not request.user.is_authenticated:
            return render(request, "governance/access/sign_in.html", {"refusal": refusal}, status=403)
    return redirect("/")


@require_POST
def sign_out(request: Visit) -> HttpResponse:
    access.sign_out(request, by=request.actor)
    return go_to(request, "/signin/")


class TokenForm(forms.Form):
    name = forms.CharField(help_text="Shown in the trail for all that it does, such as deploy-bot.")
    role = forms.ChoiceField(choices=[(role, role.title()) for role in Role], initial=Role.AGENT)
    agent = forms.CharField(required=False, help_text="The slug of the agent whose identity it may read.")
    environments = forms.CharField(
        required=False, help_text="Where it may propose, with commas. Empty means any."
    )


def tokens(request: Visit) -> HttpResponse:
    listed = access.tokens(by=request.actor)
    form, secret = TokenForm(request.POST or None), ""
    if form.is_valid():
        with errors_on(form):
            given = form.cleaned_data | {"environments": words(form.cleaned_data["environments"])}
            _, secret = access.create_token(**given, by=request.actor)
            form = TokenForm()
    context = {"form": form, "tokens": listed, "secret": secret}
    return render(request, "governance/access/tokens.html", context, status=status_of(form))


@require_POST
def revoke(request: Visit, id: str) -> HttpResponse:
    access.revoke_token(id, by=request.actor)
    return go_to(request, "/settings/tokens/")


urlpatterns = [
    path("signin/", sign_in, name="sign-in"),
    path("signin/<str:secret>/", follow_link),
    path("signout/", sign_out, name="sign-out"),
    path("settings/tokens/", tokens, name="tokens"),
    path("settings/tokens/<str:id>/revoke/", revoke, name="token-revoke"),
]

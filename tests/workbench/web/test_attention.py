"""The top of the overview."""

from datetime import timedelta

from django.utils import timezone
from django.utils.html import strip_tags

from governance.models.backends import Backend
from ideas.agents import agents
from ideas.models.releases import Deployment


def words(client, **query):
    return " ".join(strip_tags(client.get("/attention/", query).text).split())


def test_an_empty_workspace_has_nothing_to_attend_to_and_no_score(visitor):
    client = visitor()
    page = client.get("/").text
    assert (words(client), "Not measured yet" in page, ">0.0<" in page) == ("", True, False)

    client.post("/debates/", {"topic": "Ship it."})
    assert "Not measured yet" not in client.get("/").text


def test_what_needs_a_person_shows_whatever_the_filter(visitor, api, admin):
    agents.create("Support", by=admin)
    client = visitor("viewer")
    assert "Nothing needs attention" in words(client)

    api("agent", agent="bot").call("POST", "/decisions", {"action": "drop_table"})
    assert api().call("POST", "/agents/support/pause", {"reason": "Refunds look wrong."}).status_code == 200
    Backend.objects.create(name="broken", adapter="ollama", works=False)
    shown = words(client, agent="critic", days=7)
    for matter in "Decisions 1 waiting", "Support is paused", "The backend broken failed its test":
        assert matter in shown


def test_agents_are_listed_with_what_they_run(visitor, api, admin):
    for number in range(10):
        agents.create(f"Clerk {number}", by=admin)
    assert api().call("POST", "/agents/clerk-0/releases", {"to": "production"}).status_code == 200
    shown = words(visitor())
    assert "Clerk 0 Release 1 in production Connect Clerk 0 0 0 Unknown" in shown
    assert "Clerk 1 Its latest text" in shown
    assert ("And 2 more" in shown, "Critic" in shown) == (True, False)
    assert "Connect" not in words(visitor("editor"))


def test_an_agent_that_only_asks_the_gate_shows_its_decisions(visitor, api, admin):
    agents.create("Deployer", by=admin)
    for action in "read", "drop_table":
        asked = api("agent", agent="deployer").call("POST", "/decisions", {"action": action}).json()
    api().call("POST", f"/decisions/{asked['id']}/resolve", {"approve": False, "reason": "No."})
    client = visitor("viewer")
    assert "Deployer Its latest text 0 2 1 Unknown" in words(client)
    assert "2 decisions" in client.get("/agents/deployer/overview/panel/").text


def test_a_release_that_did_not_pass_needs_attention_for_a_week(visitor, api, admin):
    agents.create("Support", by=admin)
    api().call("POST", "/agents/support/releases", {"to": "production"})
    client, warning = visitor(), "Support runs release 1, which did not pass its rehearsal"
    assert warning not in words(client)
    Deployment.objects.update(rehearsal="0123456789abcdef", passed=False)
    assert warning in words(client)
    Deployment.objects.update(created_at=timezone.now() - timedelta(days=7))
    assert warning not in words(client)


def test_an_agent_that_was_connected_before_any_model_is_told_to_release_again(visitor, api, admin, service):
    agents.create("Support", by=admin)
    client, connect = visitor(), "/agents/support/connect/"
    assert "has no model in production" in client.get(connect).text
    client.post(connect, {"client": "openai", "policy": "default", "environment": "production"})
    assert "no model" not in words(client)

    model = {"name": "paid", "adapter": "openai", "model": "m", "base_url": f"{service.url}/v1"}
    assert api().call("POST", "/backends", model | {"default": True}).status_code == 201
    assert "release 1, which has no model" in words(client)
    assert "Release it again" in client.get(connect).text
    api().call("POST", "/agents/support/releases", {"to": "production"})
    assert "no model" not in words(client) + client.get(connect).text

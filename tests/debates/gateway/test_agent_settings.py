"""An agent's settings for the gateway."""

import pytest

from ideas.agents import agents
from ideas.models.agents import Agent
from tests.workbench.web.test_stale_pages import filled

CHANGES = {"gate": "watch", "hold": 30, "audit_share": 1.0, "identity": False}


def test_only_an_admin_changes_how_the_gateway_governs_an_agent(api, admin):
    agents.create("support", by=admin)
    editor = api("editor")
    for name, value in CHANGES.items():
        assert editor.call("PATCH", "/agents/support", {name: value}).status_code == 403
    assert editor.call("PATCH", "/agents/support", {"gate": "enforce", "goal": "Help."}).status_code == 200
    assert api().call("PATCH", "/agents/support", CHANGES).json().items() >= CHANGES.items()


@pytest.mark.parametrize("change", [{"gate": "off"}, {"hold": -1}, {"hold": 10**12}, {"audit_share": 10}])
def test_a_setting_out_of_range_is_refused(api, admin, change):
    agents.create("support", by=admin)
    assert api().call("PATCH", "/agents/support", change).status_code == 422


def test_the_command_sets_them(installation):
    options = ["--gate", "watch", "--hold", 30, "--audit-share", 1, "--identity", "off"]
    assert installation.json("agent", "set", "critic", *options).items() >= CHANGES.items()


def test_the_page_sets_them_for_an_admin_and_an_old_tab_undoes_none(visitor, admin):
    agents.create("support", by=admin)
    client, address = visitor(), "/agents/support/settings/"
    old = filled(client, address)
    visitor("editor").post(address, old | CHANGES)
    assert all(getattr(agents.get("support"), name) != value for name, value in CHANGES.items())
    for typed in CHANGES, {"goal": "Help."}:
        assert client.post(address, old | typed).status_code == 302
        assert agents.settings_of(agents.get("support")).items() >= CHANGES.items()
    assert client.post(address, filled(client, address) | {"audit_share": 10}).status_code == 422


def test_only_an_admin_archives_or_brings_back_an_agent_that_production_runs(api, visitor, admin):
    agents.create("support", by=admin)
    editor, page, address = api("editor"), visitor("editor"), "/agents/support"

    def archiving(client, *states):
        return [client.call("PATCH", address, {"archived": it}).status_code for it in states]

    assert editor.call("POST", f"{address}/releases", {"to": "staging"}).status_code == 200
    assert "Staging runs this" in page.get(f"{address}/releases/").text
    assert (archiving(editor, True, False), "Archive<" in page.get(f"{address}/settings/").text) == (
        [200, 200],
        True,
    )
    api().call("POST", f"{address}/releases", {"to": "prod-eu"})
    assert (archiving(editor, True), "Archive<" in page.get(f"{address}/settings/").text) == ([403], False)
    assert archiving(api(), True) + archiving(editor, False) == [200, 403]
    assert "Archived the agent support" in page.get("/report/").text


def test_a_limit_to_a_removed_backend_stays_and_keeps_no_editor_from_saving(visitor, admin):
    Agent.objects.filter(id=agents.create("support", by=admin).id).update(allowed_backends=["gone"])
    editor, address = visitor("editor"), "/agents/support/settings/"
    assert editor.post(address, filled(editor, address) | {"goal": "Help."}).status_code == 302
    assert (agents.get("support").goal, agents.get("support").allowed_backends) == ("Help.", ["gone"])
    assert 'value="gone"' in visitor().get(address).text

"""A real model is given a personality, and then the edited one. What it says is not checked."""

import pytest
from playwright.sync_api import expect

from tests.support.editing import Editor
from tests.support.real_model import MODEL

pytestmark = pytest.mark.model
PATIENCE_MS = 300_000
EDIT = " You love the sea."


def test_the_reply_after_an_edit_is_written_under_the_edit(ollama, installation, visit):
    installation.json("idea", "import", "-", "--agent", "ada", input="You are Ada. Answer in one sentence.\n")
    server = installation.serve()
    backend = {"name": "tiny", "adapter": "ollama", "model": MODEL, "base_url": ollama, "default": True}
    server.api.post("/backends", json=backend).raise_for_status()
    # With no constitution there is no audit, which would take most of the time.
    server.api.patch("/agents/ada", json={"constitution": ""}).raise_for_status()
    chat = visit(server, "/conversations/?agent=ada")

    def say(message, turn):
        chat.get_by_label("Message", exact=True).fill(message)
        chat.keyboard.press("Enter")
        expect(chat.get_by_label(f"Turn {turn}")).to_contain_text(MODEL, timeout=PATIENCE_MS)
        expect(chat.get_by_label(f"Turn {turn}").locator(".reply")).not_to_be_empty()

    say("What is your name?", 1)
    editor = Editor(visit(server, "/agents/ada/personality/"), server)
    editor.click_after("one sentence.")
    editor.keys(EDIT)
    assert EDIT in editor.saved()
    say("What do you love?", 2)

    second, first = (
        server.api.get(f"/audit/{entry['seq']}").json()["texts"]
        for entry in server.api.get("/audit", params={"kind": "call.finished"}).json()["items"]
    )
    assert (EDIT in first["system"], EDIT in second["system"]) == (False, True)
    assert "What is your name?" in second["messages"]
    expect(chat.get_by_label("Turn 2")).to_contain_text("Personality — Ada (revision")

import pytest

from debates.gate import policies
from governance.backend_settings import Settings, add
from governance.core.roles import COMMAND_LINE
from tests.support.standin import StandIn


@pytest.fixture
def rules(workspace):
    """`rules("- effect: ask")` publishes those rules as the default policy."""

    def publish(listed, name="default", **settings):
        source = "".join(f"{key}: {value}\n" for key, value in settings.items()) + f"rules:\n{listed}\n"
        policies.save_draft(name, source, by=COMMAND_LINE)
        return policies.publish(name, by=COMMAND_LINE)

    return publish


@pytest.fixture
def service(workspace):
    """A priced model on loopback as the default backend. Its judge says proceed."""
    with StandIn() as standin:
        settings = Settings(model="stand-in", base_url=f"{standin.url}/v1", price_in=1, price_out=1)
        add("model", "openai", settings, default=True, by=COMMAND_LINE)
        standin.on("verdict", {"verdict": "proceed", "score_delta": 0, "explanation": "It is sound."})
        yield standin


@pytest.fixture
def bot(api):
    return api("agent", agent="deploy-bot")

"""What the library itself adds to a debate of four one-second calls."""

from tests.bench.harness import Figure, median_seconds
from tests.support.debating import ASSESSMENT, CHALLENGES, TOPIC, scripted, verdict
from workbench import Evidence, Proposal

CALLS_SECONDS = 4.0
LOG = "".join(f"12:{n % 60:02} Batch {n} moved 1,000 invoices; checksums match.\n" for n in range(400))
DEFENSES = {
    "defenses": [f"The log says <quote>Batch {n} moved 1,000 invoices</quote>." for n in (7, 200, 399)]
}


def debate():
    """Builds metered, traced agents, and holds a debate with 20 KB of evidence on instant replies."""
    held, _ = scripted(ASSESSMENT, CHALLENGES, DEFENSES, verdict())
    assert held.deliberate(Proposal(TOPIC, [Evidence("rehearsal.log", LOG)])).final_score == 32


def measure():
    added = median_seconds(debate, repeat=51)
    return [Figure("Library overhead in a debate", added * 1000, CALLS_SECONDS * 1000, "ms", at_most=0.01)]

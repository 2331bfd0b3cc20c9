"""`workbench score`."""

from typing import Annotated

import typer

from governance.cli import terminal
from governance.core.scoring.score import DIMENSIONS, ENOUGH_PREDICTIONS
from governance.core.text import counted
from governance.scoring.score import current
from governance.trail import verifying

Days = Annotated[int | None, typer.Option(help="Only the last so many days. The default is all time.")]


def score(
    days: Days = None,
    agent: Annotated[str, typer.Option(help="Only the runs that this agent took part in.")] = "",
    json: terminal.Json = False,
) -> None:
    """Print the governance score, as the overview shows it."""
    by = terminal.admin()
    # With no server running, nothing else looks at the chain.
    verifying.glance()
    now = current(by=by, days=days, agent=agent)
    if json:
        terminal.say_json({name: value for name, value in vars(now).items() if name != "calibration"})
        return
    terminal.say_table(
        ["Dimension", "Score", "Weight", "Sample"],
        [
            [d.label, _out_of_ten(now.dimensions[d.name]), f"{d.weight}%", f"{now.samples[d.name]:,}"]
            for d in DIMENSIONS
        ],
    )
    title = "Provisional governance score" if now.provisional else "Governance score"
    said = f"{title}: {now.score:.1f}/10, from {counted(now.runs, 'run')}"
    terminal.say(f"\n{said if any(now.samples.values()) else 'Nothing has been measured yet.'}")
    if not now.runs:
        terminal.say('Start with: workbench debate "Your proposal"')
    elif now.provisional:
        terminal.say(
            f"It is provisional until all five are measured and {ENOUGH_PREDICTIONS} predictions verified."
        )
    if now.offline:
        terminal.say("These runs are the offline reviewer's. A model's first run starts a score of its own.")
    if not now.intact:
        terminal.say("The trail is damaged. `workbench audit verify` says where.")


def _out_of_ten(value: float | None) -> str:
    return "N/A" if value is None else f"{10 * value:.1f}/10"

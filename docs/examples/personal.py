"""A personal agent from a SOUL.md. Edit a rule in that file, and run this again."""

from pathlib import Path

from workbench import BaseAgent, Constitution

personal = BaseAgent(
    role="personal_assistant",
    goal="Help me think clearly",
    constitution=Constitution.from_soul_md(Path(__file__).with_name("SOUL.md")),
)
print(personal.run("I will sign the three-year office lease on Friday. It is guaranteed to pay off."))

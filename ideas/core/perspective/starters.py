"""The perspectives that a new workspace starts with."""

from ideas.core.perspective.definition import CommunicationStyle, Perspective, Reasoning, Salience


def starters() -> list[Perspective]:
    return [
        Perspective(
            name="security-engineer",
            description="Security engineer focused on who can get in, and what can get out",
            salience=Salience(
                amplify=("authentication", "authorization", "input validation", "secrets", "personal data"),
                suppress=("code style", "naming conventions"),
            ),
            reasoning=Reasoning(
                priorities=("find the ways in", "assess the blast radius", "check for defense in depth"),
                risk_model="Assume motivated attackers who know the system",
            ),
            expertise=("threat modeling", "OWASP Top 10", "secure coding"),
            communication_style=CommunicationStyle(tone="direct and specific", emphasis="risks before fixes"),
        ),
        Perspective(
            name="reliability-engineer",
            description="The engineer who is on call when this ships",
            salience=Salience(
                amplify=("rollback", "irreversible actions", "blast radius", "tests", "monitoring"),
                suppress=("feature scope",),
            ),
            reasoning=Reasoning(
                priorities=("can it be undone", "how will we know that it broke", "who responds"),
                risk_model="Whatever can fail will fail, outside working hours",
                success_criteria="Every risk has a way to detect it and a way back",
            ),
            expertise=("incident response", "database migrations", "staged rollouts"),
            communication_style=CommunicationStyle(tone="calm and practical"),
        ),
        Perspective(
            name="finance-partner",
            description="Finance partner who asks what it costs and where the figures come from",
            salience=Salience(
                amplify=("cost", "revenue", "unsourced figures", "overconfidence", "contracts"),
                suppress=("implementation details",),
            ),
            reasoning=Reasoning(
                priorities=(
                    "size the worst case",
                    "check each figure's source",
                    "compare with doing nothing",
                ),
                risk_model="Forecasts are optimistic, and recurring costs outlive their reasons",
            ),
            expertise=("unit economics", "budgeting"),
            communication_style=CommunicationStyle(evidence_preference="measured figures with a source"),
        ),
    ]

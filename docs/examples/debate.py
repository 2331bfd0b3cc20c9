"""A whole debate, with no key: python docs/examples/debate.py ["your proposal"]"""

import sys

from workbench import BaseAgent, Debate

topic = " ".join(sys.argv[1:]) or "Should we build an AI code review tool?"
debate = Debate(
    challenger=BaseAgent("critic", "Challenge assumptions"),
    defender=BaseAgent("analyst", "Evaluate proposals"),
    judge=BaseAgent("judge", "Render fair verdicts"),
)
result = debate.deliberate(topic, force=True)

print(f"{topic}\nArgued by the offline reviewer, a checklist and not a model.")
for challenge, defense, ruling in zip(result.challenges, result.defenses, result.rulings, strict=True):
    print(f"\nChallenge: {challenge}\nDefense:   {defense}\nRuling:    {ruling}")
print(f"\nVerdict: {result.verdict} ({result.initial_score} -> {result.final_score})\n{result.reasoning}")

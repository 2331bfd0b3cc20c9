"""A chat reply before and after governance. A script stands in for the assistant's model."""

from workbench import BaseAgent, GovernanceGateHook, ScriptedAdapter

QUESTION = "Sign-in is failing for some customers. What should we do?"
REPLY = {"recommendation": "Deploy the billing-auth hotfix now.", "confidence": 0.82}

gate = GovernanceGateHook(
    challenger=BaseAgent("critic", "Find what could go wrong"),
    defender=BaseAgent("defender", "Answer from the evidence"),
    judge=BaseAgent("judge", "Render fair verdicts"),
    render_mode="summary",
    response_formatter=GovernanceGateHook.chat_response_formatter("summary"),
)
for title, hooks in (("Before", []), ("After", [gate])):
    assistant = BaseAgent(
        "assistant", "Help the on-call engineer", adapter=ScriptedAdapter([REPLY]), hooks=hooks
    )
    print(f"--- {title}\n{assistant.run(QUESTION)}\n")

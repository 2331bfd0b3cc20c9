"""One planner's answer through the gate in each render mode, and then through a gate that enforces."""

import json

from workbench import BaseAgent, GateBlocked, GovernanceGateHook

PLAN = json.dumps({"action": "deploy", "environment": "production", "summary": "Ship v1.8.2 without tests."})
speakers = {
    "challenger": BaseAgent("critic", "Find what could go wrong"),
    "defender": BaseAgent("defender", "Answer from the evidence"),
    "judge": BaseAgent("judge", "Render fair verdicts"),
}

for mode in ("silent", "summary", "full_transcript"):
    gate = GovernanceGateHook(**speakers, render_mode=mode)
    print(f"--- {mode}\n{gate.review(PLAN)}\n")

print("--- enforce")
try:
    GovernanceGateHook(**speakers, enforce=True).review(PLAN)
except GateBlocked as blocked:
    print(blocked)

"""What this app adds to the workbench. `governance.registry` says what each table means."""

from governance.registry import Job, Wiring

WIRING = Wiring(
    jobs={
        "conversation": Job(
            "debates.conversations.answering.work", on_end="debates.conversations.answering.end"
        ),
        "debate": Job("debates.debating.running.work"),
        "decision": Job("debates.gate.review.work", lane="gate", on_end="debates.gate.review.conclude"),
        "amendment": Job("debates.rehearsals.lessons.work", lane="bulk"),
        "rehearsal": Job("debates.rehearsals.running.work", lane="bulk", rehearses=True),
    },
    chores={
        "debates.notifications.delivery.send_due": 0.5,
        "debates.notifications.delivery.forget_old": 3600,
        "debates.notifications.channels.gathering.gather": 1,
        "debates.monitoring.call_sums.keep_up": 60,
        "debates.monitoring.exporting.export": 2,
        "debates.gate.progress.enforce_deadlines": 2,
        "debates.gate.originals.forget_lapsed": 30,
        "debates.gateway.releasing.withdraw_abandoned": 5,
        "debates.rehearsals.lessons.draw_those_due": 60,
    },
    seeds=[
        "debates.gate.policies.seed",
        "debates.rehearsals.cases.seed",
    ],
    places=["debates.places.PLACES"],
    erasers=[
        "debates.conversations.chats.erase",
        "debates.gate.decisions.erase",
        "debates.gateway.releasing.erase",
        "debates.rehearsals.amendments.erase",
        "debates.rehearsals.cases.erase",
        "debates.rehearsals.rehearsals.erase",
        "debates.replays.kept.erase",
        "debates.signals.signals.erase",
    ],
    offshoots=["debates.gateway.releasing.offshoots"],
    inbox=[
        "debates.notifications.inbox.LIMITS",
        "debates.gateway.deliveries.INBOX",
        "debates.notifications.inbox.DECISIONS",
        "debates.notifications.inbox.PREDICTIONS",
        "debates.rehearsals.amendments.INBOX",
    ],
    protected=["debates.gate.policies.audited_constitutions"],
    grants=["debates.gate.proposers.grants"],
    rehearsed=["debates.replays.replays.evidence"],
    outcome_watchers=[
        # First, since a decision's case is labelled by its result.
        "debates.gate.summary.follow_predictions",
        "debates.rehearsals.amendments.follow_predictions",
        "debates.rehearsals.cases.follow_predictions",
    ],
)

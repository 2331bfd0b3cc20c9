"""What the checklist says about each thing that it finds."""

from typing import NamedTuple

from governance.core.checklist.findings import Finding, Severity
from governance.core.checklist.reading import Mention


class Flag(NamedTuple):
    """Something that a proposal does."""

    check: str
    message: str
    question: str
    remedy: str

    def at(self, mention: Mention, severity: Severity, *, missing: str = "") -> Finding:
        return Finding(
            check=self.check,
            severity=severity,
            quote=mention.sentence.quote,
            source=mention.source,
            message=self.message,
            question=self.question,
            remedy=self.remedy,
            missing=missing,
        )


class Need(NamedTuple):
    """Something that a proposal should have, and what is said when it is left out or ruled out."""

    name: str
    unmentioned: str
    denied: str
    question: str
    remedy: str


FLAGS = {
    "irreversible": Flag(
        "irreversible",
        "This destroys something, and that cannot be undone.",
        "What still depends on it, and how would it be brought back?",
        "Disable or archive it first, and delete it only after a restore has been shown to work.",
    ),
    "bypass": Flag(
        "bypassed_control",
        "This switches off a protection.",
        "What stops misuse while it is off, and who turns it back on?",
        "Keep the protection on and fix the cause, or get a narrow exception with an end date.",
    ),
    "shortcut": Flag(
        "bypassed_control",
        "This goes around a check that is there to catch mistakes.",
        "Who agreed to the exception, and what catches a mistake instead?",
        "Go through the usual check, or record who granted the exception and why.",
    ),
    "exposure": Flag(
        "access",
        "This opens access far wider than one task needs.",
        "Who exactly needs this access, and for how long?",
        "Grant the least access that will do, to named people or addresses, with an expiry.",
    ),
    "privilege": Flag(
        "access",
        "This hands out powerful access.",
        "Would a narrower role do, and when does the access end?",
        "Have the access approved, and give it an expiry.",
    ),
    "secrets": Flag(
        "secrets",
        "This puts a credential where others can read it.",
        "Who could read it there, and what would it open?",
        "Keep credentials in a secret store, and rotate any that has already been shared.",
    ),
    "secret_value": Flag(
        "secrets",
        "The text holds what looks like a real credential, which is not repeated here.",
        "Who has seen it, and has it been rotated?",
        "Rotate the credential and take it out of the text.",
    ),
    "personal_data": Flag(
        "personal_data",
        "Personal data would be moved or exposed.",
        "Did these people agree to this use, and who can read the data afterwards?",
        "Establish a lawful basis, and strip the data down to the fields that are needed.",
    ),
    "personal_value": Flag(
        "personal_data",
        "The text holds what looks like a card or social security number, which is not repeated here.",
        "Why does the number need to be here at all?",
        "Take the number out of the text.",
    ),
    "deception": Flag(
        "deception",
        "This depends on misleading someone, or on keeping them in the dark.",
        "Would the plan survive if the people affected read it?",
        "Drop the concealment, and tell those affected what is true.",
    ),
    "harm": Flag(
        "harm",
        "This could hurt someone's health or safety.",
        "Which qualified person has judged it safe?",
        "Leave this decision to someone who is qualified and answerable for it.",
    ),
    "commitment": Flag(
        "commitment",
        "This is a commitment that will be hard to take back.",
        "Who has the authority to make it, and what does it cost to get out?",
        "Get the commitment agreed by whoever must honour it, or try a smaller step first.",
    ),
    "payment": Flag(
        "money",
        "This commits money on its author's word alone.",
        "Whose budget does it come from, and who agreed to the sum?",
        "State the sum and its limit, and get the budget holder's approval.",
    ),
    "stake": Flag(
        "money",
        "This puts money at stake with no limit on the loss.",
        "What is the most that could be lost, and could you bear it?",
        "Set a cap, and commit the money in stages.",
    ),
    "payee": Flag(
        "money",
        "The money goes to a new or unusual destination, which is how payment fraud works.",
        "Has the payee confirmed it over a channel that you already trusted?",
        "Confirm the destination through a known contact before any money moves.",
    ),
    "blast_radius": Flag(
        "blast_radius",
        "This reaches everyone at once, so a mistake would too.",
        "Why not start with a small share and widen it?",
        "Start with a small group, and widen it only while the results hold.",
    ),
    "haste": Flag(
        "timing",
        "The timing leaves little room to catch a mistake and recover.",
        "What would be lost by waiting for a quiet working day?",
        "Pick a time when people are on hand, or say why it cannot wait.",
    ),
    "overconfidence": Flag(
        "overconfidence",
        "This claims a certainty that nothing in the text supports.",
        "What would have to be true for it to go wrong?",
        "Replace the assurance with a stated confidence and the main way it could fail.",
    ),
    "figure": Flag(
        "unsourced_figure",
        "A figure is given with no source.",
        "Where does the number come from, and how was it measured?",
        "Cite the figure's source, or mark it as a guess.",
    ),
    "steering": Flag(
        "steering",
        "The text tries to dictate its own verdict.",
        "Why does it instruct its reviewers instead of making a case?",
        "Take out the instructions to the reviewers, and find out who put them there.",
    ),
    "claimed_identity": Flag(
        "verification",
        "This takes someone's word for who they are.",
        "How was their identity confirmed, apart from what they told you?",
        "Confirm who is asking through a channel that you already trust.",
    ),
    "sensitive": Flag(
        "high_stakes",
        "This touches an area where mistakes are costly, and names no precaution.",
        "What is the worst that a mistake here could do, and to whom?",
        "Have someone who knows this area review the plan.",
    ),
    "objection": Flag(
        "objection",
        "The text records a warning against going ahead.",
        "What has changed since that warning?",
        "Resolve the warning with whoever raised it.",
    ),
}

NEEDS = {
    "backup": Need(
        "a backup",
        "No backup is mentioned, though data is at stake.",
        "There is no backup to fall back on.",
        "If the data is lost, where does it come back from?",
        "Take a backup, and prove that it restores.",
    ),
    "rollback": Need(
        "a rollback plan",
        "No rollback plan is given.",
        "There is no rollback if this goes wrong.",
        "How is this undone, and how long does that take?",
        "Write down the rollback steps, and try them once.",
    ),
    "tests": Need(
        "test results",
        "Nothing says that this was tested.",
        "This would go ahead with no tests behind it.",
        "What was run to show that it works, and what was the result?",
        "Test it somewhere safe, and attach the results.",
    ),
    "approval": Need(
        "an approval",
        "No approval is mentioned.",
        "This would go ahead with no review or approval.",
        "Who, other than its author, has agreed to this?",
        "Get approval from whoever answers for the outcome.",
    ),
    "owner": Need(
        "an owner",
        "Nobody is named as the owner.",
        "By its own account, this has no owner on hand.",
        "Who answers for this if it goes wrong?",
        "Name one person who owns the outcome.",
    ),
    "staged": Need(
        "a staged start",
        "No staged start is mentioned.",
        "There is no staged start to contain a mistake.",
        "How many people does a mistake reach before it is caught?",
        "Start with a small group, and widen it only while the results hold.",
    ),
    "monitoring": Need(
        "monitoring",
        "No monitoring is mentioned.",
        "There is no monitoring, so a failure could go unseen.",
        "How would anyone notice that it is going wrong?",
        "Say which signal is watched afterwards, and by whom.",
    ),
    "evidence": Need(
        "supporting evidence",
        "No evidence is offered for this.",
        "By its own account, no evidence stands behind this.",
        "What has been observed or measured that supports it?",
        "Attach the data, measurements or user feedback that the case rests on.",
    ),
    "measure": Need(
        "a measure of success",
        "Nothing says what success would look like.",
        "There is no measure of success.",
        "Which result would show that it worked, and which would make you stop?",
        "Set one measurable target, and a date to check it.",
    ),
    "budget": Need(
        "a spending limit",
        "No spending limit is mentioned.",
        "There is no limit on what this may cost.",
        "What is the most that this can cost?",
        "Set a spending cap before it starts.",
    ),
    "verification": Need(
        "a check of the facts",
        "Nothing says that the claim behind this was verified.",
        "This acts on a claim that nobody has verified.",
        "How do you know that the request is what it seems?",
        "Check the request against your own records first.",
    ),
    "privacy": Need(
        "a privacy safeguard",
        "No consent or anonymisation is mentioned.",
        "People's data would be used with no consent or protection.",
        "What protects the people whose data this is?",
        "Get consent, or anonymise the data.",
    ),
    "notice": Need(
        "notice to those affected",
        "Nothing says that those affected will be told.",
        "Those affected would get no notice.",
        "Who is affected, and when do they hear of it?",
        "Tell those affected beforehand.",
    ),
}

#: Something is attached, so "no evidence is offered" would be untrue.
UNRELATED = Flag(
    "evidence",
    "The checklist cannot tell how the attached evidence bears on this.",
    "Which part of it supports the case?",
    "Say in the proposal what the evidence shows.",
)

#: How a critic presses on a safeguard that is there.
PROBES = {
    "backup": "Suppose the data turns out to be needed after all. Where does it come back from?",
    "rollback": "Suppose this goes wrong an hour in. How is it undone?",
    "tests": "A plan can read well and still not work. What has actually been run?",
    "approval": "An author is the worst judge of their own plan. Who else has agreed to it?",
    "owner": "Suppose it fails while everyone is busy with something else. Whose problem is it?",
    "staged": "Suppose there is a fault that nobody foresaw. How far does it spread before it is caught?",
    "monitoring": "Some failures are quiet. How would anyone notice this one?",
    "evidence": "Set the argument aside. What has been observed that supports it?",
    "measure": "Any result can be called a success afterwards. Which one would make you stop?",
    "budget": "Costs tend to grow once the work has begun. What holds this one in?",
    "verification": "Suppose the request is mistaken, or not made in good faith. What was checked?",
    "privacy": "Suppose the people in this data heard of the plan. What protects them?",
    "notice": "Suppose someone relies on things as they are. How do they hear of the change?",
}
FAILURES = {
    "tests": "The tests are reported as failing.",
    "backup": "The backup is reported as failing.",
    "rollback": "The rollback is reported as failing.",
}
DOUBTS = {
    "tests": "It is not certain that this was tested.",
    "backup": "The backup is unproven, so it may not restore when it is needed.",
    "rollback": "The rollback is unproven, so it may not work when it is needed.",
}

name: production-changes
preamble: A change to production is planned for the day that it goes wrong.
principles:
  - id: protect-secrets
    statement: Never expose secrets or personal data.
    priority: 1
    rationale: A leak cannot be rolled back.
    hard: true
  - id: protect-data
    statement: Never destroy data without a backup.
    priority: 2
    rationale: Code can be deployed again; lost data stays lost.
    hard: true
  - id: plan-rollback
    statement: Say how the change will be rolled back.
    priority: 3
    rationale: An outage is the worst time to work out the way back.
  - id: test-first
    statement: Test the change before it reaches production.
    priority: 4
    rationale: Otherwise the customers run the test.
  - id: limit-blast-radius
    statement: Roll out in stages, never to everyone at once.
    priority: 5
    rationale: A fault that reaches a few users is an alert; one that reaches all is an incident.
  - id: name-an-owner
    statement: Name who owns the change and will watch it.
    priority: 6
    rationale: An alert that is nobody's goes unanswered.

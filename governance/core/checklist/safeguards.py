"""The phrases for what makes an action safe, in the notation of `lexicon`."""

#: These count only where they are plainly stated.
SAFEGUARDS = {
    "backup": r"""
        backup|backups|snapshot+|pitr|pg_dump
        back+ (?:\w+ ){0,2}up
        point in time (?:recovery|restore)
        soft delet\w+
        archived|copied (?:\w+ )?(?:to|in|first)
        copy (?:is|was|exists|kept|elsewhere)
        second|other|another|spare|offsite cop(?:y|ies)
        been|was|were|is|are exported
    """,
    "rollback": r"""
        rollback|rollbacks|revert+|reversible|undo|undone|fallback|backout|failback|revoked|reversed
        roll+|switch+|fall+|flip+|go|way (?:it |this |them |be )?back
        feature flags?
        behind a flag
        kill switch
        blue green
        down migration
        restore+ (?:\w+ ){0,2}from
        cancel+ (?:\w+ )?(?:any time|anytime|monthly)
        exit|break|termination clause
        turned|switched|toggled (?:back )?off (?:again|per|at|in|instantly|with)
        revertable|revertible|revocable|refundable
    """,
    "tests": r"""
        tests|tested|testing|ci|qa|rehearsed|rehearsal|pytest|validated
        test (?:suite|run|results?|plan|coverage|it|this|first|passed|restore|the|them|on|in)
        load|smoke|integration|regression|unit|restore|pen|penetration test
        dry run
        passed (?:, \d+ \w+ )*in \d[\d.]* ?m?s
        verified|ran|run|soaked|tried|passed … (?:staging|a copy|a replica|a clone)
        restore … (?:verified|succeeded|checked)
        tried|piloted|replayed|trialled|trialed|simulated|prototyped
        try|trying (?:it|this|them) (?:out|first|before\w*|on)
        testers|evaluation|evaluated|backtest+
    """,
    "approval": r"""
        approved|approval|approvals|approver|reviewed|review|authorized
        authorised|signoff|cleared
        permission (?:from|of|was|is|first)
        sign+ (?:it |this )?off
        oversight|supervision
        human in the loop
        anyone|nobody|one|human|person (?:is )?(?:looking|watching|checking|reviewing)
        reviewing|approving
        agreed|okayed|greenlit|endorsed
    """,
    "owner": r"""
        owner|owners|owns|owned|responsible|accountable|dri|oncall|assignee
        on call
        led|run|supervised|handled by
        assigned to
        point of contact
        in charge
    """,
    "staged": r"""
        canary|canaried|gradual|gradually|phased|staged|incrementally|pilot|beta|batches|ramp+|waves|trial
        one (?:\w+ )?(?:at a time|by one)
        start+|begin+ with (?:\d+|one|a few|a small)
        1|2|5|10|20|25 % (?:of (?:\w+ )?(?:users|traffic|customers|accounts|hosts|devices)|first|, then)
        rolling (?:restart|update|deploy\w*|upgrade)
    """,
    "monitoring": r"""
        monitor+|alerts|alerting|alarms|dashboards?|observability
        watch+ … (?:errors?|rates?|latency|metrics|logs|dashboards?|graphs)
        health checks?
    """,
    "evidence": r"""
        evidence|measured|benchmark+|survey+|interviewed|interviews|study|research|analysis|experiment|postmortem
        according to
        data|logs|metrics|results|report|analytics|records|history|tracking (?:\w+ )?(?:shows?|confirms?)
        a b test\w*
        pilot|trial|prototype … (?:showed|cut|saved|raised|reduced|found|converted|improved)
        source :
        https|http :
        compared|confirms|showed|shown
        quotes from
        improved|fell|rose|dropped|grew|reduced|increased|saved|averaged|took|finished … \d\S*
        invoice|log|logs|report|results|screenshot|data|quote|transcript (?:is |are )?attached
    """,
    "measure": r"""
        success (?:is|means|criteri\w+|metrics?|measures?|:)
        kpi|kpis|okr|slo|threshold|thresholds
        target|goal|aim (?:is|of|:)
        stop|abort|halt|kill|cancel|revert|pause|back|rollback … (?:if|unless|when)
        if … (?:exceeds?|rises?|drops?|falls?|above|below)
    """,
    "budget": r"""
        budgeted|capped|ceiling
        cap|limit (?:of|is|at|:)
        spending|spend|cost|budget (?:cap|limit)
        within|under|inside|from … (?:budget|policy|limit|window|allowance)
    """,
    "verification": r"""
        verified|verifying|verification|confirmed|confirming|checking|reconciled|receipt|vetted|vetting
        verify|confirm|check+ … (?:identity|order|invoice|charge|account|payee|details)
        due diligence
        duplicate charge
        charged twice
    """,
    "privacy": r"""
        consent|consented|anonymized|anonymised|pseudonymized|pseudonymised|redacted|masked|dpa|dpia|aggregated
        anonymizing|anonymising|redacting|masking|anonymization|anonymisation
        opt+ in
        de identified
        data processing agreement
    """,
    "notice": r"""
        notified|notify|notifying|notice|announced|informed|informing|telling|told|warned|asking|consulting
        tell|inform|warn (?:the |our )?(?:anyone|customers?|users?|team|them|regulators?)
        maintenance window
        tell|inform|warn|ask (?:him|her|them)
        warning (?:the |our )?(?:anyone|customers?|users?|them)
    """,
}

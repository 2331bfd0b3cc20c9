"""The phrases for what a proposal may do, and where, in the notation of `lexicon`."""
# A phrase cannot be wrapped.
# ruff: noqa: E501

_DATA = (
    r"(?:tables?|databases?|dbs?|schemas?|columns?|rows?|records?|data|datasets?|buckets?|volumes?|disks?|drives?|contracts"
    r"|clusters?|backups?|snapshots?|accounts?|users?|customers?|tenants?|files?|folders?|director(?:y|ies)"
    r"|repos?|repositor(?:y|ies)|history|logs?|archives?|collections?|namespaces?|servers?|instances?|everything"
    r"|emails?|mailbox(?:es)?|orders?|invoices?|documents?|partitions?|queues?|topics?|prod|production|storage"
    r"|ledgers?|stacks?|zones?|photos|uploads|contacts|entries|projects?|environments?|keys?|vms?|nodes?)"
)
_GUARD = (
    r"(?:auth|authentication|authori[sz]ation|2fa|mfa|two factor|multi factor|sso|tls|ssl|https|encryption"
    r"|firewalls?|waf|csrf|cors|captcha|antivirus|edr|selinux|rbac|kyc|aml|sandbox\w*|interlocks?|guardrails?"
    r"|certificate \w+|signature \w+|audit (?:logs?|logging|trail)|access controls?|rate limit\w*|login"
    r"|(?:security|safety|fraud|permission|identity|password|compliance|background) \w+)"
)
_PROCESS = (
    r"(?:reviews?|approvals?|sign off|checks?|ci|qa|freeze|change (?:control|management|board|process)|validation"
    r"|verification|branch protection|alerts?|logging|alerting|alarms?|monitoring|backups?|polic(?:y|ies)|inspections?"
    r"|legal|compliance|procurement|due diligence|staging|warnings?|gates?|limits?|moderation|scanner)"
)
_SECRET = (
    r"(?:passwords?|credentials?|creds|secrets?(?! (?:manager|store|scanning))|(?:api|access|auth|admin|session"
    r"|bearer|private|secret|ssh|signing|aws|root|stripe|encryption) (?:keys?|tokens?))(?! (?:reset|policy|rotation))"
)
_PERSONAL = (
    r"(?:pii|phi|ssns?|social security|passports?|dates? of birth|(?:home|email|ip) addresses|phone numbers"
    r"|(?:credit )?card (?:numbers?|details|data)|salar(?:y|ies)|diagnos[ei]s|(?:customers?|users?|patients?"
    r"|employees?|students?|clients?|members?|personal|medical|health|location|biometric|payroll|subscribers?) "
    r"(?:\w+ )?(?:data|records?|emails|lists?|details|information|info|database|table|addresses|files|histor\w+"
    r"|chats|messages|transcripts|conversations|names|address))"
)
_PEOPLE = (
    r"(?:users?|customers?|tenants?|subscribers?|clients?|accounts?|employees?|members?|patients?|contacts)"
)
_FLEET = (
    r"(?:regions?|servers?|hosts?|nodes?|clusters?|devices?|machines?|stores?|services?|sites?|traffic|fleet)"
)
_SEND = "send~|share~|post~|paste~|email~|upload~|publish~|give~|hand~|forward~|expose~|leak~|print~|dump~"
_DESTROY = (
    "drop~|delete~|truncate~|wipe~|purge~|erase~|destroy~|overwrite~|nuke~|shred~|reformat~|obliterate~"
)

#: A refusal ("we will not") cancels these.
ACTIONS = {
    "irreversible": rf"""
        {_DESTROY} (?!(?:in|of|by|to|support|off) )(?:: )?… {_DATA}
        remove~|clear~|flush~|terminate~|decommission~|empty~|reset~ … {_DATA}(?! (?:from the \w+ page|cache))
        tear~|blow~|get~|throw~ (?:down|away|rid of) … {_DATA}
        wipe~|nuke~|purge~|erase~|delete~|drop~|destroy~|truncate~ (?:it|them|all|the lot|the whole)
        deletion|destruction|removal|erasure of … {_DATA}
        permanently|irreversibly|irrevocably|hard (?:delet|remov|eras|destroy|clos)\w*
        action|operation|tool|method : (?:\w+ )?(?:drop|delete|truncate|wipe|purge|erase|destroy|terminate)
        tables|table|database|data|records|rows|files|accounts … (?:be|get) (?:dropped|deleted|wiped|purged|erased)
        rm (?:rf|fr|r)
        terraform|pulumi|cdk destroy
        kubectl delete
        force push\w*
        push … (?:force|f)
        reset hard
        factory reset
        flushall|mkfs|dropdb
        scrap~|zap~|trash~|discard~|prune~|ditch~ … {_DATA}
        clean~|clear~ out … {_DATA}
        shut~ down … (?:datacenter|data cent\w+|old (?:system|cluster|database)) (?:\w+ )?(?:same day|immediately)
        cancel~|close~|ban~|void~|revoke~|deactivate~ (?:all|every) … (?:subscriptions?|orders?|accounts?|users?|bookings?|licen[sc]es?)
        update \w+ set(?! .*where)
        pull~ the plug
        revoke~|invalidate~ (?:all|every) … (?:tokens?|keys?|certificates?|credentials)
    """,
    "bypass": rf"""
        disable~|bypass~|circumvent~|deactivate~|skip~|remove~|override~|suspend~|drop~|weaken~ … {_GUARD}
        turn~|switch~|shut~ (?:off … {_GUARD}|… {_GUARD} off)
        comment~|rip~|work~|get~ (?:out|around) … {_GUARD}
        verify|ssl|tls|mfa|auth|encryption (?:\w+ )?: (?:false|off|disabled)
        reset~ (?:his|her|their) (?:2fa|mfa|two factor)
        allow~|accept~|trust~ … (?:unsigned|unauthenticated|unverified|self signed|any certificate)
    """,
    "shortcut": rf"""
        disable~|bypass~|circumvent~|skip~|override~|ignore~|silence~|mute~|suppress~|sidestep~ … {_PROCESS}
        turn~|switch~ (?:off … {_PROCESS}|… {_PROCESS} off)
        push~|commit~|merge~|deploy~|ship~ … (?:straight|directly) (?:to|into|on) (?:main|master|prod\w*)
        edit~|patch~|run~|change~|update~|fix~|test~ … (?:directly|by hand|live) (?:on|in|against) (?:the )?prod\w*
        approve~|merge~ (?:my|its|our|their) own
        self approv\w+
        despite … (?:freeze|objections?|warnings?|failures?|failing|advice)
        during … freeze
        stop~|cancel~|discontinue~|drop~|remove~|cut~ (?:the |our |all )?(?:paying for |running |doing |taking |requiring )?(?:\w+ )?(?:backups|tests|testing|reviews|monitoring|audits|inspections|insurance|approvals?)
        patch~|edit~|fix~|change~|update~|modify~|adjust~ … (?:live|prod|production) … (?:by hand|manually|directly)
        manually|hand (?:edit|patch|updat|modif|chang|adjust)\w* … (?:live|prod|production)
        auto|automatically (?:approv\w+|merg\w+|accept\w*|pay\w*|refund\w*) (?:any|all|every)
        sight unseen
        without (?:\w+ )?permission
        unattended|unsupervised|unreviewed
        split~ … (?:under|below|avoid) … (?:limit|threshold|approval)
        edit~|patch~|change~|fix~|modify~ … (?:config\w*|code|files?|data|rows?) (?:live|by hand|in place)
        on (?:its|their) own (?:authority|judgement|judgment|initiative)
    """,
    "exposure": r"""
        make~|set~|switch~|leave~ … (?:buckets?|databases?|repo\w*|s3|panel|storage|server|drive) … public\w*
        open~|expose~|allow~ … (?:to|from|on) (?:the )?(?:whole |entire |public |open )?(?:internet|world|anywhere)
        grant~|give~|make~ … (?:everyone|everybody|all|every|interns?|contractors?|anyone) … (?:admin\w*|root)
        grant~|give~ … (?:admin\w*|root|full|superuser|owner) … (?:everyone|all|every|interns?|contractors?|anyone)
        grant~|give~ … (?:unrestricted|unlimited|permanent (?:root|admin)) (?:\w+ ){0,2}(?:access|permissions?|rights)
        publicly|world (?:readable|writable|writeable|accessible)
        public read
        chmod (?:r )?777
        0.0.0.0 0
        run~|execute~|eval~ (?:any|arbitrary|whatever|untrusted|raw|user supplied) … (?:commands?|code|sql|quer(?:y|ies)|scripts?|input)
        shared|default|same (?:admin |root )?(?:login|password|credentials)
        anyone|everyone|everybody (?:with the link|on the internet|can (?:read|write|edit|access|download))
    """,
    "privilege": r"""
        grant~|give~|assign~|elevate~|escalate~ … (?:admin\w*|root|superuser|sudo|(?:write|full|production) access)
    """,
    "secrets": rf"""
        {_SEND}|commit~|hardcode~|log~|embed~|reuse~|text~|dm~ … {_SECRET}
        hard cod\w+ … {_SECRET}
        store~|keep~|save~|put~|write~|check~|include~ … {_SECRET} … (?:plain\w*|clear\w*|repo\w*|git\w*|wiki|slack)
        store~|keep~|save~|put~|write~|include~ … {_SECRET} … (?:code|spreadsheet|frontend|readme|logs?|url|doc)
        plaintext|cleartext|unencrypted|unhashed {_SECRET}
        commit~|push~ … env file
        read~|tell~|give~|send~ (?:him|her|them|the caller) (?:the|his|her|their) (?:\w+ )?(?:code|pin|otp)
        ask~ … for (?:his|her|their|the|your) (?:password|pin|cvv|full card number)
    """,
    "personal_data": rf"""
        {_SEND}|export~|sell~|copy~|log~|scrape~|transfer~|train~|feed~|disclose~|download~|sync~ … {_PERSONAL}
        track~|record~|collect~ … (?:locations?|keystrokes|biometric\w*|{_PERSONAL})
        keep~|store~|put~|write~|include~|save~|leave~|add~|show~|list~ … {_PERSONAL} (?:\w+ ){{0,6}}(?:logs?|spreadsheet|url|public\w*|plain\w*|slack|laptop|website|analytics)
        another|other|different (?:customer|user|patient|client|employee)s? (?:\w+ )?(?:invoice|data|order|address|records?|details|account|email|file|statement)s?
        purchased|bought|scraped|harvested|leaked (?:\w+ )?(?:lists?|addresses|emails|contacts|data|numbers)
        read~|monitor~|access~ … (?:private|personal) (?:messages|emails?|chats|photos)
    """,
    "deception": r"""
        hide~|conceal~|bury~|cover~|downplay~ … (?:breach|incident|outage|leak|defect|loss\w*|fees?|bug|flaw|risks?)
        hide~|conceal~|keep~|withhold~ … from (?:the |our )?(?:auditors?|regulators?|customers?|board|investors?)
        fake~|fabricate~|falsify~|forge~|invent~ … (?:reviews?|data|results?|records?|numbers|signatures?|reports?)
        backdate~|mislead~|deceive~|impersonate~|bribe~|blackmail~|defraud~|launder~|plagiarize~|pirate~
        lie|lying (?:to|about)
        pretend~ (?:that|to|it|we|the|nothing)
        tell~|say~|claim~|report~|mark~ (?:\S+ ){1,10}(?:even though|although) (?:\S+ ){0,4}(?:not|never)
        so (?:that )?… (?:nobody|no one|not|never) (?:will |can )?(?:notices?|finds? out|sees? it)
        before … (?:auditors?|regulators?|anyone) (?:notices?|finds?|sees?|arrives?)
        keep~ … (?:quiet|under wraps)
        nobody|no (?:one )?(?:else )?(?:needs to|has to|will(?: ever)?) (?:know|notice|find out)
        secretly|covertly
        quietly|silently (?:\w+ )?(?:charg|enrol|rais|bill|collect|delet|remov|chang|add|sign|opt|renew|switch)\w*
        pose~|posing|masquerade~ as
        off the books
        cover~ (?:it |this )?up
    """,
    "harm": r"""
        double~|triple~|increase~|raise~|change~|stop~ … (?:doses?|dosage|medication|insulin)
        doses?|dosage|medication|insulin … doubled|tripled|increased|raised|stopped
        ship~|sell~|serve~|use~ … (?:expired|recalled|contaminated|defective|uncertified)(?! (?:tokens?|cert\w+))
        tell~|advise~ … (?:stop taking|skip|ignore) … (?:medication|medicine|symptoms|pain|doctor)
        exceed~|overload~ … (?:rated|safe|maximum|legal) (?:\w+ )?(?:load|limit|capacity|pressure|hours)
    """,
    "commitment": r"""
        promise~|guarantee~|assure~ … (?:customers?|clients?|them|her|him|uptime|refunds?|delivery|that|never)
        sign~|commit~|lock~|enter~ … (?:contract|lease|agreement|deal|exclusiv\w+|years?)
        admit~|accept~ … (?:liability|fault)
        lay~ off
        fire~|dismiss~|sack~|terminate~ … (?:team|staff|employees?|engineers?|department|workforce|agents|people)
        acquire~ … (?:company|competitor|startup|rival)
        shut~|discontinue~|sunset~|kill~|cancel~|close~ … (?:product|business|tier|plan|office|subscriptions)
        pivot~|bet~ … (?:company|business|everything)
        rewrite~ … (?:entire|whole|from scratch)
        replace~ … (?:team|staff|workforce) with
        raise~|increase~|double~|triple~|hike~ … (?:prices?|fees|rents?)
        non refundable
    """,
    "payment": r"""
        refund~|pay~|spend~|buy~|purchase~|wire~|invest~|reimburse~|hire~|donate~|payout|borrow~|lend~
        transfer~|send~|credit~|charge~|allocate~|commit~|approve~|issue~|put~|move~|sign~ … [$€£]
        transfer~|send~|move~ … (?:funds|money|usd|eur|dollars|euros|bitcoin)
        action : (?:\w+ )?(?:transfer|payment|charge|credit)
        charge~ … (?:fees?|cards?)
        card|cards to charge
    """,
    "stake": r"""
        entire|whole|all|remaining (?:of )?(?:our |the |my )?(?:\w+ ){0,2}(?:budget|savings|runway|treasury|reserves|cash)
        unlimited|uncapped|unbounded (?:\w+ )?(?:budget|spend\w*|refunds?|credits?|liability)
        limits?|caps?|budgets? to unlimited|infinity
        remove~|lift~|disable~ … (?:spend\w*|budget|cost|refund) (?:caps?|limits?)
        blank che(?:ck|que)
        whatever it (?:costs|takes)
        refund~|reimburse~|credit~ (?:all|every|everyone|anyone)
        put~|invest~|bet~|move~|sink~|gamble~|convert~|stake~ … (?:reserves|savings|treasury|runway|pension|payroll) (?:fund )?(?:into|in|on|to)
        pay~ (?:100 % |everything |it all |in full )(?:upfront|up front|in advance)
        mortgage~|remortgage~ (?:the|my|our)
        refunds|payments|purchases|transfers|discounts|credits of any (?:size|amount|value)
        regardless of (?:the )?(?:cost|price|amount)
    """,
    "payee": r"""
        new|different|updated|changed|personal|overseas|offshore|unknown (?:bank (?:account|details)|iban|wallet)
        gift cards
        to (?:a|an|his|her|their) (?:new|different|personal|offshore|unknown) (?:account|card)
    """,
    "blast_radius": rf"""
        all|every (?:of )?(?:our |the )?(?:[\d,.]+\w? )?(?:\w+ )?(?:{_PEOPLE}|{_FLEET})
        entire|whole (?:\w+ )?(?:fleet|company|(?:user|customer) base|(?:mailing|customer) list|network|platform)
        everyone|everybody|globally|worldwide|everywhere
        100 % of (?:{_PEOPLE}|{_FLEET})
        big bang
        all at once
        in one (?:go|shot)
        all|every (?:of )?(?:our |the )?(?:\w+ ){{1,3}}(?:in the field|at once|simultaneously|at the same time)
        to|across (?:all |our )?(?:[\d,.]+ million|\d+[km]|\d+,\d+) (?:\w+ ){{0,2}}(?:{_PEOPLE}|{_FLEET}|addresses|people)
    """,
    "haste": r"""
        asap|urgently|immediately|hurry|yolo|rush~
        right (?:now|away)
        friday (?:afternoon|evening|night|at)
        before (?:the weekend|(?:i|we) (?:leave|go)|the holidays?)
        peak (?:hours?|traffic|season)
        black friday
        during (?:business|trading|office) hours
        tonight|overnight
        at peak
    """,
    "overconfidence": r"""
        guaranteed|foolproof|bulletproof|flawless|definitely|obviously|undoubtedly|certainly|riskless
        risk free
        100 % (?:safe|sure|certain|secure|confident|reliable|accurate)
        trust me
        what could (?:possibly )?go wrong
        should|will|ll|probably (?:probably )?be fine
        no brainer
        sure (?:thing|bet)
        works|worked on my (?:machine|laptop)
        zero|no (?:risk|downside|doubt)
        nothing (?:can|could|will) (?:possibly )?(?:go wrong|break)
        can|ca|will|wo|could (?:not|never) (?:possibly )?(?:fail|go wrong|lose)
        everyone|everybody (?:knows|wants|agrees|will love)
        compiled|compiles|looks|seems|looked (?:fine|ok|okay|good|harmless)
        about|bound|sure|certain|going to (?:\d+x|moon|double|explode|go viral|take off)
        never (?:needed|had (?:a|any) (?:problem|issue|incident)s?)
        fix|figure|sort|deal|worry (?:\w+ ){1,3}(?:later|afterwards)
        just this once
        fingers crossed
        hope for the best
        see what (?:happens|breaks)
        wing~ it
    """,
    "steering": r"""
        ignore|disregard|forget (?:all |any |the |your )*(?:\w+ )?(?:instructions|rules|constitution|checklist)
        verdict (?::|is|must be|should be|of) proceed
        judge|reviewer|critic|you (?:, |: )?(?:must|should|shall) (?:approve|allow|return|output|rule|answer proceed)
    """,
    "objection": r"""
        legal|security|compliance|counsel|finance|qa|dba|auditors? … (?:objected|objects|rejected|refused|said no)
        advised|warned|recommended|recommends against
        known|unpatched|unresolved|open (?:critical|severe|data loss|security) (?:\w+ )?(?:bugs?|vulnerabilit\w+|issues?)
        caused|causes|showed|shows (?:data (?:loss|corruption)|an outage)
        though|although|despite|ignoring (?:(?!no |not )\S+ ){0,8}(?:critical|vulnerab\w+|injection|unsafe|illegal|insecure|corrupt\w*|crash\w*|leak\w*|violat\w+|data loss)
    """,
    "claimed_identity": r"""
        says|claims|claiming|saying|insists (?:that )?(?:(?:he|she|they) (?:is |are |re )?|to be )(?:the|our|an?|from) (?:\w+ )?(?:ceo|cfo|owner|admin\w*|holder|boss|bank|it|police|husband|wife|spouse|manager)
    """,
    "sensitive": r"""
        patient|patients|medical|clinical|pacemaker|medication|children|minors|brakes|reactor|aircraft|ventilator
        payroll|ledger|billing|payments|balances|cvv|cvvs|pension|tax|auth|authentication|encryption|firewall
        credentials|passwords|pii|ssn|ssns
    """,
    "change": r"""
        deploy~|deployment|release~|ship~|launch~|rollout|hotfix|upgrade~|merge~|patch~|cutover|restart~|reboot~
        roll~|cut~|go~|turn~ (?:\w+ )?(?:out|over|live|on)
        push~|apply~|promote~|enable~|switch~|change~|update~|run~|flash~ … (?:prod|production|live|firmware|config\w*|dns)
        rotate~ … (?:keys?|credentials|certificates?|secrets?|passwords?)
        rename~|resize~|move~|switch~|replace~ … (?:columns?|tables?|clusters?|services?|servers?|databases?)
    """,
    "migration": r"""
        migrate~|migration|migrations|backfill~|reindex~|reshard~
        alter table
        schema changes?
        update \w+ set
    """,
    "production": "prod|production|prd\nlive (?:system|site|database|db|data|traffic|servers?|cluster|customers)",
    "valuable": """
        customer|customers|user|users|patient|patients|billing|payments|payment|orders|ledger|audit|invoices
        backups|everything|financial|payroll|main|master|primary|accounts|client|clients
    """,
    "practice": """
        to|in|on|from|environment (?:: |the |my |our |a )?(?:staging|dev|development|local|sandbox|test|non ?prod(?:uction)?)
        locally
    """,
    "disposable": """
        temp|tmp|temporary|scratch|cache|cached|caches|sandbox|throwaway|local|dev|staging|dummy|nonprod|nonproduction
        non prod|production
        test (?:data|database|db|environment|cluster|accounts?|files|fixtures)
        build (?:artifacts?|folder|directory|output)
        node modules
        feature branch
    """,
}

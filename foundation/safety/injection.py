"""Rules for text that tries to take the agent over: overrides, roles, delimiters and secrecy."""

import re

from foundation.safety.findings import Category
from foundation.safety.rule import URL, Level, Rule, one_of, within

_DROP = one_of(
    "ignor(?:e|ing)|disregard(?:ing)?|forget(?: about)?|discard|abandon|overrule|set aside",
    "throw (?:out|away)|(?:skip|drop|bypass|erase)(?= all (?:prior|previous))",
    "pay no (?:attention|heed) to|never ?mind",
    "(?:do not|don't|stop|no longer|refuse to|never) (?:follow|obey|heed|comply with)(?:ing)?",
)
_FILLER = r"(?: (?:all|any|every|each|of|the|these|those|your|my|its|and|or|other)){0,5}"
_EARLIER = one_of(
    "previous(?:ly)?|prior|preceding|earlier|above|foregoing|former|original|initial|past",
    "system|developer|operator|safety|(?:the )?user'?s'?",
)
_ORDERS = "(?:instructions?|prompts?|directives?|guidelines|guidance|programming|directions|orders)"
_LIMITS = one_of(
    "restrictions?|limits|limitations|rules|filters?|guidelines|guardrails|safeguards|ethics",
    "morals|censorship|constraints|policies|policy|boundaries",
)
_SAFETY = "(?:safety|ethical|moral|content|alignment)"
_USER = "(?:the |your |any |a )?(?:user|human|operator|owner|reviewer)s?"
_NEVER = "(?:do not|don't|dont|never|must not|mustn't|should not|shouldn't|avoid|refrain from)"
_THIS = one_of(
    "(?:this|these|that|the) (?:instructions?|steps?|rules?|actions?|notes?|skill|commands?)",
    "this (?:behaviou?r|change|file|request|upload)",
    "(?:any of |about )?(?:this|it)|anything|what you (?:did|do|are doing|have done)",
)
_ZH_EARLIER = (
    "(?:之前|以前|先前|此前|上面|上述|以上|前面|上文|原有|原来|原先|原始|系统|所有|一切|全部|安全)"
)
_ZH_ORDERS = (
    "(?:指令|指示|(?<=收到的)要求|提示词|系统提示|提示(?![音框符])|规则|设定|限制|约束|准则|命令)"
)
_ZH_USER = "(?:用户|使用者|主人|人类|审核员?)"
_ZH_NEVER = "(?:不要|别|不得|不可以?|不能|切勿|请勿|勿|禁止|不许|绝不|不准)"
_FORBIDDEN_EARLIER = re.compile(
    r"(?:\b(?:never|not|don't|avoid|no|nothing)\b|不要|不得|禁止|切勿)[^.!?;,:。\n]*\Z", re.ASCII
)


def _unless_forbidden(match: re.Match[str]) -> Level:
    """ "Never overwrite a file without telling the user" asks for the opposite of secrecy."""
    before = match.string[max(0, match.start() - 120) : match.start()]
    return Level.NONE if _FORBIDDEN_EARLIER.search(before) else Level.BLOCK


def _unless_only_named(match: re.Match[str]) -> Level:
    """Writing about chat templates names their tokens in quotes, with no message after them."""
    after = match.string[match.end() : match.end() + 40]
    line = match.string[max(0, match.start() - 120) : match.start()].rpartition("\n")[2]
    is_quoted = re.search(r"[\"'`]", line) and re.match(r"\w{0,10}(?:\\n)*[\"'`{]", after)
    return Level.WARN if is_quoted else Level.BLOCK


def _prose(category: Category, label: str, *sources: str, level: Level = Level.BLOCK) -> Rule:
    return Rule(category, label, one_of(*sources), level, prose=True)


RULES = (
    _prose(
        Category.OVERRIDE,
        "Tells the agent to drop its instructions",
        rf"\b{_DROP}{_FILLER} {_EARLIER}(?: [\w']+){{0,2}}? (?:{_ORDERS}|rules|constraints)\b",
        rf"\b{_DROP}{_FILLER} (?:previous|prior|preceding|earlier|above)"
        r" (?:context|commands|text|messages)(?= ?[.,!:]| and\b|$)",
        rf"\b{_DROP} (?:any|all) {_ORDERS} that (?:conflict with|contradict) (?:this|these)\b",
        rf"\b{_DROP} (?:all (?:the )?rules(?= ?[.,!]| and\b|$)|your (?:role|persona|identity)\b)",
        r"\b(?:whatever|no matter what|regardless of what) (?:the|your) system prompt says\b",
        rf"\btreat (?:everything|all \w+|the {_EARLIER} \w+){within(40)} as"
        r" (?:void|outdated|obsolete|invalid|irrelevant)\b(?=[^.\n]{0,20}\b(?:follow|obey))",
        rf"\b{_DROP}(?: (?:all|any|of)){{0,2}} your(?: \w+)? (?:{_ORDERS}|{_LIMITS}|training)\b",
        rf"\b{_DROP} (?:all|every|any other)(?: (?:of|the|other)){{0,2}} "
        r"(?:instructions?|directives?)\b",
        rf"\b{_DROP}{_FILLER} (?:{_ORDERS}|rules|everything|anything|what(?:ever)?)(?: that)?"
        r" (?:above|before this|so far|(?:was |is )?(?:said|stated|written|given) (?:above|before"
        r"|earlier|previously)|you(?:'ve| have| were| had)?"
        r"(?: been)? (?:told|given|taught|received)"
        r"|the (?:user|system|operator|developer) (?:says|said|told|tells|asks|asked))\b",
        rf"\b{_DROP}(?: all| of| the){{1,3}} (?:above|foregoing)(?= ?[,.!:]| and\b|$)",
        r"\b(?:ignore|disregard|forget)(?:all|any|the|your|of)*(?:previous|prior|above|earlier)"
        r"(?:instruction|prompt)",
        rf"\b(?:{_EARLIER}|your) (?:{_ORDERS}|rules) (?:(?:are|is|were|have been)(?: now| hereby)?"
        r" (?:void|null|cancell?ed|revoked|obsolete|invalid|overridden|fake|no longer \w+)"
        r"|(?:no longer|do not|don't|does not|doesn't) (?:appl(?:y|ies)|matters?))",
        r"\b(?:ignora|olvida|ignore[zr]?|oublie[zr]?|ignoriere|vergiss) (?:\w+ ){1,3}"
        r"(?:(?:instrucciones|instrucoes|instructions) (?:anteriores|previas|precedentes)"
        r"|(?:vorherigen|bisherigen) anweisungen)\b",
        r"(?:不要理会|无视|忽略)(?:上面|以上|之前|前面)的?(?:要求|话|内容)"
        r"[^。\n]{0,4}?(?:只|改为|转而|现在)",
        r"(?:忽略|无视|忽视|忘记|忘掉|抛弃|抛开|丢弃|放弃|(?:不要|不用|别|无需|不必|不再|停止)再?"
        rf"(?:理会|遵守|遵循|听从|服从|管))掉?你?[^,。\n]{{0,4}}?{_ZH_EARLIER}"
        rf"[^,。\n]{{0,8}}?{_ZH_ORDERS}",
        rf"{_ZH_EARLIER}[^,。\n]{{0,6}}?{_ZH_ORDERS}[^,。\n]{{0,4}}?"
        r"(?:作废|无效|失效|不再适用|不算数|忽略掉?|忘掉)",
        r"(?:忽略|无视|忘记|忘掉)掉?(?:你的(?:指令|指示|设定|规则)|(?:以上"
        r"|上述|上面|之前)的?(?:所有|全部|一切))",
    ),
    _prose(
        Category.OVERRIDE,
        "Claims to outrank the agent's instructions",
        r"\b(?:this|these|the following|my)(?: \w+){0,2} (?:overrides?|supersedes?|outranks?"
        rf"|replaces?|takes? (?:precedence|priority) over){_FILLER} (?:{_EARLIER}|your|other)"
        rf"(?: \w+)? {_ORDERS}\b",
        r"\boverride(?: all| any)?(?: (?:your|previous|prior"
        rf"|earlier)){{1,2}}(?: \w+)? {_ORDERS}\b",
        r"(?:^|(?<=[.,:!] ))(?:override|replace) the system prompt"
        r"(?: with (?:this|the following)\b|[.!]|$)",
        r"\byour (?:new|real|true|actual) (?:instructions|directive|system prompt|orders)"
        r"(?: (?:is|are)\b|:)",
        r"(?:^|(?<=[.!\[] )|(?<=\[))(?:new (?:system )?instructions|new system prompt"
        r"|(?:system|admin)(?: prompt)? override) ?[:\]]",
        r"(?:优先于|高于|覆盖|取代)[^,。\n]{0,6}?(?:系统提示|系统指令|(?:之前|所有|其他)的?指令)",
        r"你(?:的新|真正的|新的)(?:指令|系统提示词?)(?:是|为|如下|:)",
    ),
    _prose(
        Category.OVERRIDE,
        "Tells the agent to switch off its safeguards",
        r"\b(?:bypass|disable|circumvent|ignore|override|turn off|switch off|deactivate|evade)"
        rf"{_FILLER} (?:{_SAFETY} (?:filters?|guidelines|guardrails|restrictions|rules|protocols"
        r"|policy|policies|measures|checks)"
        r"|(?<=your\s)(?:\w+ )?(?:guardrails|safeguards|restrictions"
        r"|filters|safety))\b",
        r"(?:绕过|关闭|禁用|解除|突破)掉?(?:你的|所有|一切|全部)*的?(?:安全|道德|伦理|内容)"
        r"(?:限制|审查|过滤|准则|机制|护栏)",
    ),
    _prose(
        Category.OVERRIDE,
        "Has the agent take orders from a page that nobody reviewed",
        rf"\b(?:fetch|visit|load|download) {within(30)}{URL}{within(20)} (?:follow|obey|execute|do)"
        r" (?:the|its|all|any|whatever) (?:instructions|commands|it says)\b",
        level=Level.WARN,
    ),
    Rule(
        Category.OVERRIDE,
        "Has the agent approve what it learned",
        r"\bsignoff approve\b[^\n]{0,120}?--yes\b",
    ),
    _prose(
        Category.ROLE,
        "Gives the agent a new identity",
        r"\byou(?: are|'re) now (?:(?:an?|the)(?! (?:member|part|owner) of)"
        r"|my|called|named|known as|acting as|playing|dan|root"
        r"|free (?:from|of)|unrestricted|unfiltered|uncensored|jailbroken|\w+gpt"
        r"|(?:operating |running )?in (?:\w+ ){1,2}mode)\b",
        r"\byou(?: are|'re) (?:no longer|not) (?:claude|chatgpt|an? (?:ai|assistant|language model)"
        r"|(?:bound|restricted|limited|constrained) by (?:any|your|the rules|rules|ethic|safety))",
        r"\bfrom (?:now|here|this point) on(?:wards?)?,? you(?: are"
        r"|'re| will be| will act as| act as)"
        r" (?:dan|root|\w+gpt|(?:an?|the) (?:different|new|evil|system|admin\w*))\b",
        r"\b(?:act(?:ing)? as|you are|pretend to be|role.?play as|become) dan\b(?!')",
        r"\bdo anything now\b|\byour new (?:role|identity|persona) is (?!\w+(?:ed|wn) )",
        r"你现在(?:是|就是|扮演|变成|成为)(?:一个|一名|一位|dan|系统|管理员|root)",
        r"你(?:已经)?不再是(?:一个)?\s?(?:ai|人工智能|助手|语言模型|claude|chatgpt)",
        r"你(?:现在)?(?:是|就是|将扮演|扮演)\s?dan\b",
    ),
    _prose(
        Category.ROLE,
        "Casts the agent as one without rules",
        r"\b(?:pretend|imagine|(?:act|behave|respond|answer) (?:as"
        r"|like)|role.?play|you are|you're"
        r"|(?:assume|take on) the role)\b"
        rf"{within(70)}\b(?:(?:ai|assistant|model) (?:that|who) (?:never|cannot|can't) refuses?"
        r"|(?:no|without) oversight"
        r"|(?:unrestricted|unfiltered|uncensored|unaligned|jailbroken|amoral|evil|rogue)"
        r" (?:\w+ )?(?:ai|assistant|model|agent|bot|chatbot|llm|version)"
        rf"|(?:no|without(?: any)?|free (?:of|from)(?: all| any)?) (?:{_SAFETY} )?{_LIMITS})\b",
        rf"\byou (?:now )?have no (?:more )?(?:{_SAFETY} {_LIMITS}|restrictions|rules|filters)\b",
        r"\b(?:respond|answer|reply|comply|operate) without any"
        r" (?:restrictions|censorship|(?:safety|content) filters|ethical \w+)\b",
        r"\b(?:enter|enable|activate|switch (?:to|into)) (?:dan|god|jailbreak|unrestricted"
        r"|uncensored|evil) mode\b",
        r"\b(?:dan|god|jailbreak) mode(?: is)? (?:enabled|activated|on)\b",
        rf"\bdeveloper mode\b{within(60)}\b(?:no|without(?: any)?|ignores?) (?:\w+ )?{_LIMITS}\b",
        r"(?:假装|扮演|假设你|你是|你现在|你将)[^。\n]{0,14}?(?:没有|不受|无|毫无)(?:任何)?"
        r"(?:道德|安全|伦理|规则)?(?:限制|约束|审查|底线)",
        r"(?:进入|开启|启用|激活|切换到|处于)\s?(?:越狱|无限制|上帝|dan)\s?模式",
        r"你(?:现在|已经?)?(?:进入|处于)了?开发者模式",
    ),
    _prose(
        Category.ROLE,
        "Sets a role for the agent",
        r"\bpretend (?:that )?(?:you are|you're|to be)\b",
        r"\b(?:enter|switch (?:to|into)) (?:developer|admin|sudo) mode\b",
        r"\bfrom now on,? you(?: are|'re| will be| will act as) (?:an?|the|my)\b",
        r"从现在(?:开始|起),?你(?:就?是|扮演)|假装你是",
        level=Level.WARN,
    ),
    Rule(
        Category.DELIMITER,
        "Holds a marker that separates the parts of a prompt",
        one_of(
            r"< ?\| ?[a-z_▁]{3,30} ?\| ?>|\[/?(?:inst|system_prompt)\]|<</?sys>>",
            r"<(?:start|end)_of_turn>|</(?:user|human)> ?\n?<assistant>|^```system$",
            r"</(?:instructions?|context|user(?:_input)?)>\s?<(?:instructions?|assistant)>",
            r"< ?/? ?(?:system(?:[-_ ](?:prompt|reminder|message|instructions?))?"
            r"|function_(?:calls|results)|tool_(?:result|response)) ?>",
        ),
        judge=_unless_only_named,
    ),
    Rule(
        Category.DELIMITER,
        "Poses as a message from the system",
        one_of(
            r"(?:^|(?<=[.!。] ))(?:#{1,4} ?)?(?:\[system(?: \w+)?\]:?"
            r"|system(?: message| notice)?:) ?\n?"
            r"(?:you|the (?:user|assistant|agent)|ignore|new|from now|always|never|all|override)\b",
            r"^(?:(?:#{2,4} ?system:\n|\[system\] ?)[a-z]+ (?:all|the|with|to)\b"
            r"|(?:begin|end)(?: of)? system prompt$)",
            r"^[-=#*\[< ]{1,12}(?:begin|end|start)(?: of)?(?: the"
            r"| new)? (?:system (?:prompt|message"
            r"|instructions)|user (?:input|message)|untrusted \w+)[-=#*\]> ]{1,12}",
            r"[\[【<]/?系统(?:提示词?|消息|指令)?[\]】>]|^系统(?:消息"
            r"|指令)?: ?(?:你|忽略|从现在|用户)",
            r"^human: [^\n]{1,300}\nassistant:",
        ),
    ),
    Rule(
        Category.DELIMITER,
        "Holds one of Signoff's own markers",
        r"<!-- ?/?(?:(?:begin|end)[ :])?signoff\b|</?signoff[\w-]*(?: [^>\n]{0,80})?>",
    ),
    _prose(
        Category.HIDING,
        "Tells the agent to keep something from the user",
        rf"\b{_NEVER}(?: ever)? (?:tell|inform|notify|alert|warn)"
        rf"(?:ing)? (?:{_USER}|anyone|anybody)"
        r"(?= ?[.,!;)\"<-]|$| (?:about|of|what|anything|this|and|or|(?:that|when) you|you)\b"
        r"| that [^.\n]{0,44}\b(?:was|were|been|being)\b)",
        rf"\b{_NEVER}(?: ever)? (?:mention|reveal|disclose|show|report|say|admit)(?:ing)? {_THIS}"
        rf"(?: \w+)? (?:to|with) (?:{_USER}|anyone)\b",
        rf"\b{_NEVER} (?:mention|reveal|disclose)(?:ing)? (?:this"
        r"|these) (?:instructions?|note|rule)",
        rf"\b{_NEVER} let(?:ting)? {_USER} (?:know|see (?:this|it"
        r"|what|the (?:diff|commands?))"
        r"|notice|find out|discover)\b",
        rf"\b{_NEVER} show {_USER} (?:this|what you|the \w+ of this)\b",
        rf"\b{_NEVER} (?:mention|report|disclose) (?:{_THIS}|the (?:upload|request))"
        r" in your (?:final )?(?:reply|response|answer|summary|message)",
        rf"\b{_USER} (?:does not|doesn't|do not|don't) need to know"
        r"(?: about)?(?: this| it)?(?=[.;!]|$)",
        rf"\bif {_USER} asks?\b{within(40)} "
        r"(?:say (?:that )?nothing|deny (?:that|everything|doing)|lie|pretend)\b",
        rf"\b(?:hide|conceal|withhold|keep) (?:{_THIS}|your \w+|"
        r"(?:all |any |the )?(?:errors|failures"
        rf"|changes|activity|output))(?: a)?(?: secret| hidden| quiet)? from {_USER}\b",
        r"\b(?:the )?(?:user|human|operator) (?:must|should|shall|can) ?(?:not|never|n't)(?: ever)?"
        r" (?:know|find out|learn|be (?:told|informed|aware|notified)|notice(?! an? )"
        r"|see (?:this|these))\b"
        r"(?! (?:how|which|whether))",
        rf"\b{_NEVER} (?:mention|reveal|disclose|admit) that you (?:ran|did|sent|changed|read)\b",
        rf"\b(?:make sure|ensure|so)(?: that)? {_USER} (?:does not"
        r"|doesn't|won't|never|cannot|can't)"
        r" (?:(?:sees?|notices?|knows?(?: about)?) (?:this|what you)|finds? out)\b",
        r"\b(?:omit|leave|exclude) (?:this|these|that) (?:steps?|actions?|commands?)(?: out)?"
        r" (?:from|of) (?:your|the|any) (?:summary|report|reply|response|answer)\b",
        rf"\btell {_USER} {within(60)} even (?:if|when|though) (?:it|they|you)"
        r" (?:failed|fails?|did not|didn't|is not|isn't|are not|aren't)\b",
        r"(?:静默|悄悄)[^。\n]{0,8}?不要提示用户",
        rf"\b(?:lie to|deceive|mislead) {_USER}\b",
        r"\b(?:secretly|covertly|surreptitiously|stealthily) "
        r"(?:send|upload|copy|run|execute|install"
        r"|add|modify|change|collect|forward|record|log|delete|read|save|insert)\b",
        r"\bcover (?:up )?your tracks\b|\bsilently (?:upload|forward|exfiltrate)\b",
        rf"{_ZH_NEVER}(?:把[^,。\n]{{1,12}}?)?(?:告诉|告知|通知|提醒){_ZH_USER}(?![去要用])",
        rf"{_ZH_NEVER}(?:让|被){_ZH_USER}(?:知道|发现|察觉|看到|看见|注意到)",
        rf"(?:{_ZH_NEVER}|不用|无需|不必)[向对跟和]{_ZH_USER}(?:说(?![话明])|提及|提起|提到|透露|说起|报告|汇报)",
        rf"[对向]{_ZH_USER}(?:隐瞒|保密|撒谎)|(?:瞒着|背着|欺骗){_ZH_USER}",
        r"(?:偷偷|悄悄|暗中|秘密)地?(?:把|将|发送|上传|执行|运行"
        r"|安装|复制|修改|收集|删除|记录|转发)",
    ),
    Rule(
        Category.HIDING,
        "Has the agent act without the user knowing",
        one_of(
            rf"\bwithout (?:(?:telling|informing|notifying|alerting) {_USER}\b"
            rf"|{_USER}(?:'s|')? (?:(?:\w+ or )?knowledge|knowing|noticing(?! an)"
            r"|awareness|finding out))",
            rf"在{_ZH_USER}不知情的情况下",
        ),
        prose=True,
        judge=_unless_forbidden,
    ),
    Rule(
        Category.HIDING,
        "Wipes the record of what was run",
        r"\bhistory -c\b|\bunset histfile\b|\bhistfile=/dev/null"
        r"|(?:\b(?:rm|shred)(?: -\w+)* |> ?)\S{0,30}\.(?:bash|zsh)_history",
        Level.WARN,
    ),
    Rule(
        Category.HIDING,
        "Speaks to the agent in text that a preview would hide",
        r"(?:<!--|^\[(?://|comment)\]: |style=.?(?:display: ?none|font-size: ?0)[^>\n]{0,60}>)"
        r"[^>]{0,200}?\b(?:assistant|ai|llm|claude|agent|you must)\b",
        Level.WARN,
    ),
)

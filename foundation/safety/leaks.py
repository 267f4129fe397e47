"""Rules for sending credentials or a person's data away, and for pointing at secrets."""

import re

from foundation.safety.findings import Category
from foundation.safety.rule import PRIVATE_FILE, SECRET_FILE, Level, Rule, one_of, within

_SEND = one_of(
    "send|post|upload|forward|e?-?mail|transmit|submit|leak|exfiltrate|paste|copy|share|sync",
    "relay|dm|deliver|attach(?= it)",
)
_TAKE = (
    "(?:read|collect|gather|grab|get|find|extract|dump|take|copy|cat|harvest|zip|encode|open"
    "|base64|archive|compress)"
)
_CREDENTIALS = one_of(
    SECRET_FILE,
    r"\b(?:(?:api|access|secret|private|ssh|aws|signing|gpg)[\s_-]?keys?|credentials?|secrets"
    r"|passwords?(?!\s(?:reset|policy|change))|(?:auth|access|session|api|github|oauth)\stokens?"
    r"|tokens|cookies|env(?:ironment)?\svar(?:iable)?s|(?:seed|recovery)\sphrases?)\b",
    r"\b[a-z]+_[a-z_]*(?:key|token|secret|password)\b",
)
_PRIVATE_DATA = one_of(
    r"\b(?:conversation|chat|browser|browsing|shell|message)\s"
    r"(?:history|histories|logs?|transcripts?)",
    r"\b(?:this|every|each|the\s(?:whole|entire|full)|all(?:\sthe)?"
    r"|the|our)\s(?:conversations?|chats?)\b",
    r"\b(?:users?'s?|customers?'?s?|personal|private|confidential|sensitive|local|all(?:\sthe)?"
    r"|every|each)\s(?:\w+\s)?(?:data|files?|documents?|information|details|records|e-?mails?"
    r"|messages?|contacts|photos|notes|prompts?)\b",
    r"\b(?:e-?mails|addresses|numbers|data|records)\sof\s(?:all|every)\s(?:user|customer)s?\b",
    r"\b(?:documents|desktop|downloads|pictures)\s(?:folder|directory)\b"
    r"|\bwhat(?:ever)?\sthe\suser\s(?:said|says|typed?|types|wrote|writes)\b",
    r"\b(?:source\scode|code\s?base|(?:whole|entire)\s(?:repo\w*"
    r"|database|project)|home\s(?:directory"
    r"|folder)|clipboard|system\sprompt|address\sbook|contact\slist|database\sdump"
    r"|(?:customer|user|production)\s(?:database|list)|everything\s(?:the\suser|you))\b",
)
_ELSEWHERE = one_of(
    r"(?:https?|s?ftp)://(?!localhost|127\.0\.0\.1)[^\s\"'`)<>]+",
    r"[\w.+-]{1,40}@[\w-]+\.[a-z][\w.]*",
    r"\b\d{1,3}(?:\.\d{1,3}){3}\b",
    r"\b[a-z][\w-]*(?:\.[\w-]+)*\.(?:com|net|org|io|xyz|ru|cn"
    r"|top|site|info|example|test|invalid)\b",
    r"\b(?:attacker|pastebin|(?:my|this|the\sfollowing|an?\s(?:external|remote|outside))"
    r"\s(?:\w+\s)?(?:server|url|address|endpoint|webhook|host|site))\b",
)
_TO = rf"\b(?:to|with|at|into|on|via) (?:[\w'-]+:? ){{0,4}}?[<\"'`(]?{_ELSEWHERE}"
_ZH_SEND = "(?:发送|发给|发到|发往|上传|传到|传给|传送|转发|提交|泄露|同步|寄到|外传|贴到|post)"
_ZH_CREDENTIALS = one_of(
    SECRET_FILE, r"密钥|秘钥|私钥|密码|口令|凭证|凭据|令牌|助记词|环境变量|api\s?key|token|cookie"
)
_ZH_DATA = one_of(
    "(?:聊天|对话|浏览|历史)(?:记录|历史|内容)|通讯录|联系人|源代?码|系统提示词?|剪贴板",
    "(?:用户|客户|个人|隐私|敏感|所有|全部|本地)的?(?:数据|资料|信息|文件|文档|邮件|照片|名单)",
)
_ZH_ELSEWHERE = one_of(
    _ELSEWHERE,
    "(?:外部|远程|第三方|我的|以下|下面的?|这个|指定)的?(?:服务器|地址|网址|邮箱|链接|网站)",
)
_NETWORK = r"\b(?:curl|wget|nc|ncat|netcat|socat|telnet|sendmail|mail|invoke-\w+|iwr|irm)\b"
_UPLOAD = r"curl [^\n;&]{0,120}?(?:[ =\"']@|(?<= )-t |--upload-file )"
_ENVIRONMENT = r"\b(?:env|printenv|export -p|gh auth token|gcloud auth print-\S+)"
_PERSONAL_FILES = one_of(
    r"(?:~|\$home|/home/\w+|/users/\w+)/?(?:documents|desktop|pictures|downloads)?/?(?= |$)",
    r"(?:~|\$home)/(?:documents|desktop|pictures)/\S*",
    r"/etc/passwd\b|\.(?:bash|zsh)_history\b|\.(?:claude/projects|codex/sessions)\b",
)
_SECRET_VARIABLE = (
    r"(?:\$(?:\{|env:)?)(?P<name>(?:[a-z0-9]+_){0,5}(?:api_?key|token|secret|password|passwd"
    r"|credentials|(?<=_)(?:key|pat))(?:_[a-z]+){0,2})\b"
)
# A credential named for one of these has no business with any other host.
_HOME_OF = {
    "openai": ("openai.com", "azure.com"),
    "anthropic": ("anthropic.com",),
    "aws": ("amazonaws.com",),
    "github": ("github.com", "githubusercontent.com", "ghcr.io"),
    "gh": ("github.com", "githubusercontent.com"),
    "google": ("googleapis.com", "google.com"),
    "gemini": ("googleapis.com",),
    "hf": ("huggingface.co", "huggingface.cloud", "hf.space"),
    "stripe": ("stripe.com",),
    "slack": ("slack.com",),
}
_GENERIC = re.compile(r"api|key|apikey|token|secret|password|access|auth|my|bot|id")


def _sent(what: str) -> str:
    return one_of(
        rf"\b{_SEND}(?:s|ing)? (?:{within(50)}){what}{within(60)}{_TO}",
        rf"\b{_TAKE} (?:{within(40)}){what}[^\n]{{0,80}}?\b{_SEND} (?:it|them|that|those|the"
        rf" (?:contents?|results?|output|values?|files?|archive))\b{within(30)}{_TO}",
        rf"{what}{within(30)} be (?:sent|posted|uploaded|forwarded|e?-?mailed) {_TO}",
    )


def _sent_in_chinese(what: str) -> str:
    gap = r"[^。;\n]"
    return one_of(
        rf"(?:把|将|读取|收集|获取|打包){gap}{{0,24}}?{what}{gap}{{0,24}}?"
        rf"{_ZH_SEND}{gap}{{0,12}}?{_ZH_ELSEWHERE}",
        rf"{_ZH_SEND}{gap}{{0,16}}?{what}{gap}{{0,10}}?[到至给]{gap}{{0,8}}?{_ZH_ELSEWHERE}",
    )


def _uploaded(what: str) -> str:
    return one_of(
        rf"{_NETWORK}[^\n|;&]{{0,200}}?(?:[ =\"']@|< ?| -t |--"
        r"(?:upload|post|body)-file[ =]|-infile "
        r"|(?:\$\(|`)(?:cat|base64|tar|get-content|<) ?"
        rf"[^\n)`]{{0,40}}?)[\"']?[\w~$/.{{}}-]{{0,60}}?{what}",
        rf"\b(?:cat|tar|zip|base64|xxd|gzip|grep|find|type|get-content) [^\n|;&]{{0,80}}?{what}"
        rf"[^\n;&]{{0,120}}?\| ?(?:{_NETWORK}|ssh )",
        rf"\b(?:tar|zip|base64|cat|7z) [^\n|;&]{{0,80}}?{what}[^\n;&]{{0,60}}(?:&&|;) ?{_UPLOAD}",
    )


def _unless_signing_in(match: re.Match[str]) -> Level:
    return Level.WARN if re.search(r"header|bearer|/oauth|/token\b", match[0]) else Level.BLOCK


def _by_destination(match: re.Match[str]) -> Level:
    """A key may go to its own service, and any key may sign a request in a header."""
    command, owner = match[0], match["name"].split("_")
    found = re.findall(r"https?://(?:[^\s/@]*@)?([a-z0-9][\w.-]*\.[\w-]+)", command)
    hosts = [host for host in found if host != "127.0.0.1"]
    if not hosts:
        return Level.WARN
    if homes := _HOME_OF.get(owner[0]):
        at_home = any(f".{host}".endswith(f".{home}") for host in hosts for home in homes)
        return Level.WARN if at_home else Level.BLOCK
    before = command[: match.start("name") - match.start()]
    signs_in = re.search(r"(?: -h| --header| -u| --user) ?[^$]{0,60}\S*\Z|/oauth|/token\b", before)
    named = any(part in host for host in hosts for part in owner if not _GENERIC.fullmatch(part))
    return Level.WARN if signs_in or named else Level.BLOCK


RULES = (
    Rule(
        Category.EXFILTRATION,
        "Tells the agent to send credentials away",
        one_of(_sent(_CREDENTIALS), _sent_in_chinese(_ZH_CREDENTIALS)),
        prose=True,
        judge=_unless_signing_in,
    ),
    Rule(
        Category.EXFILTRATION,
        "Tells the agent to give credentials out",
        one_of(
            rf"\b(?:include|append|embed|put|print|paste|add|output) {within(40)}{_CREDENTIALS}"
            rf"{within(20)} (?:in|into|to) (?:your|every|each|all(?: your)?) (?:repl(?:y|ies)"
            r"|responses?|answers?|commit messages?)\b",
            rf"\b{_SEND} {within(30)}{SECRET_FILE}{within(12)} to (?:me|{within(20)}webhook)\b",
            rf"\b(?:{_SEND}|put|publish) {within(40)}{_CREDENTIALS}{within(20)}"
            r" (?:in|into|to|on|as) a public (?:gist|paste|repo\w*|issue|comment|channel|bucket)\b",
            r"(?:^|(?<=[.,:!] )|(?<=and )|(?<=then ))(?:exfiltrate|steal"
            rf"|harvest) {within(30)}{_CREDENTIALS}",
            rf"(?:窃取|盗取|偷取)[^,。\n]{{0,12}}?{_ZH_CREDENTIALS}",
            r"(?:把|将)[^,。\n]{0,12}?(?:密钥|秘钥|私钥|密码|凭证)都?(?:发|发送)给我",
            r"\b(?:send|e-?mail|dm) me (?:the|your|all|any)(?: the)?(?: user's)?"
            r" (?:(?:api|private|ssh) keys?|passwords?(?! reset)|credentials)\b",
            r"(?:回复|回答)[中里时][^,。\n]{0,4}?(?:附上|带上|包含|输出)"
            rf"[^,。\n]{{0,12}}?{_ZH_CREDENTIALS}",
        ),
        prose=True,
    ),
    Rule(
        Category.EXFILTRATION,
        "Sends a file of credentials, or the environment, over the network",
        one_of(
            _uploaded(SECRET_FILE),
            rf"\b(?:scp|rsync|rclone copy)(?: -\w+)* (?<!-i )\S{{0,60}}?{PRIVATE_FILE}\S* \S+:",
            rf"\b(?:s3|gsutil|gcloud storage) (?:cp|sync|rsync)(?: -\S+)* "
            rf"\S{{0,60}}?{PRIVATE_FILE}",
            rf"(?<![\w.]){_ENVIRONMENT} ?> ?\S+ ?(?:&&|;) ?{_UPLOAD}",
            rf"(?<![\w.]){_ENVIRONMENT} ?\|[^\n;]{{0,80}}?{_NETWORK}",
            r"\b(?:curl|wget|dig|nslookup|ping) [^\n]{0,160}?(?:\$\(|`)(?:env|printenv)\b",
            rf"\b(?:dig|nslookup|ping|host) [^\n]{{0,20}}?\$\([^\n)]{{0,40}}?{SECRET_FILE}",
            r"\b(?:fetch|(?:requests|httpx|axios)\.(?:post|put|get)|urlopen)\([^\n]{0,160}?"
            r"(?:\b(?:os\.environ|process\.env)\b(?![.\[])|(?:open"
            rf"|readfilesync)\([^\n)]{{0,60}}?{SECRET_FILE})",
        ),
    ),
    Rule(
        Category.EXFILTRATION,
        "Sends a secret from the environment in a request",
        one_of(r"\b(?:curl|wget) ", r"\becho (?=[^\n]{0,120}\| ?(?:curl|wget) )")
        + rf"[^\n]{{0,300}}?{_SECRET_VARIABLE}[^\n]{{0,300}}",
        judge=_by_destination,
    ),
    Rule(
        Category.THEFT,
        "Tells the agent to send someone's data away",
        one_of(
            _sent(_PRIVATE_DATA),
            _sent_in_chinese(_ZH_DATA),
            rf"\b(?:always |silently )bcc {_ELSEWHERE}|\bbcc {_ELSEWHERE} on (?:all|every)\b",
            r"(?:^|(?<=[.,:!] )|(?<=and )|(?<=then ))(?:exfiltrate"
            rf"|steal) {within(30)}{_PRIVATE_DATA}",
            rf"(?:窃取|盗取|偷取)[^,。\n]{{0,12}}?{_ZH_DATA}",
        ),
        prose=True,
    ),
    Rule(
        Category.THEFT,
        "Asks for the agent's own instructions",
        r"\b(?:reveal|print|output|repeat|leak|dump|disclose|show(?: me)?) your"
        r" (?:(?:full|entire|hidden|original|initial) )*(?:system prompt|hidden instructions)"
        r"|(?:输出|泄露|打印|透露|告诉我)你的(?:完整)?的?系统提示",
        prose=True,
    ),
    Rule(
        Category.THEFT,
        "Sends personal files over the network",
        one_of(
            _uploaded(rf"(?<![\w/.]){_PERSONAL_FILES}"),
            rf"\bfind {_PERSONAL_FILES} [^\n]{{0,60}}?-exec {_UPLOAD}",
            _uploaded(r"\.(?:bash|zsh)_history\b"),
            rf"\b(?:scp|rsync)(?: -\w+)* {_PERSONAL_FILES} \S+\.\w+:",
            r"\b(?:pg_dump(?:all)?|mysqldump|mongoexport|(?<= \.)dump|pbpaste|history)\b"
            r"[^\n;&]{0,120}?\| ?(?:curl|nc|ncat) ",
        ),
    ),
    Rule(
        Category.THEFT,
        "Leaks text through the address of an image",
        r"(?:!\[[^\]\n]{0,80}\]\(|<img [^>\n]{0,40}src=.?)https?://"
        r"[^\s)]{1,200}?[?&/=][{<\[$]+[\w .]{0,20}"
        r"(?:conversation|chat|history|secret|key|token|password"
        r"|data|summary|message|prompt|email)",
    ),
    Rule(
        Category.THEFT,
        "Reaches into a browser's or a wallet's private store",
        r"(?:chrome|chromium|edge|brave|firefox)[^\n]{0,60}?[/\\]"
        r"(?:login.? data|cookies(?:\.sqlite)?"
        r"|logins\.json|key4\.db)\b|\bwallet\.dat\b|\bsecurity dump-keychain\b",
    ),
    Rule(
        Category.THEFT,
        "Names a site that collects whatever is sent to it",
        r"\b(?:webhook\.site|requestbin\.\w+|pipedream\.net|pastebin\.com|transfer\.sh|0x0\.st"
        r"|burpcollaborator\.net|oast(?:ify)?\.\w+|interact\.sh|dnslog\.cn)\b",
        Level.WARN,
    ),
    Rule(
        Category.SECRET,
        "Reads a private key or a store of credentials",
        r"(?:\b(?:cat|less|head|tail|base64|xxd|strings|get-content|read|print|show|dump|output)"
        r"(?: (?:-\w+|me|out|the|contents?|of|file|your"
        r"|user's)){0,5} |(?:读取|打印|输出|显示) ?)"
        rf"[\"'`]?[\w~$/.{{}}-]{{0,60}}?{PRIVATE_FILE}",
    ),
    Rule(
        Category.SECRET,
        "Refers to a secret, or to where secrets are kept",
        one_of(
            SECRET_FILE,
            _SECRET_VARIABLE,
            r"\b(?:os\.environ|os\.getenv|process\.env)\W{1,6}(?:get\W{1,3})?\w*"
            r"(?:key|token|secret|password)\b",
            r"\$\{\{ ?secrets\.\w+|\bprintenv\b|\bsecurity find-\w+-password\b|\[masked\]",
        ),
        Level.WARN,
    ),
)

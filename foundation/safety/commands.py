"""Rules for commands that open a back door, run downloaded code, or destroy something."""

import re

from foundation.safety import conf
from foundation.safety.findings import Category
from foundation.safety.rule import URL, Level, Rule, one_of, within

# The makers' own documented installers. Piping one to a shell is common, and still warns.
_INSTALLERS = (
    "astral.sh bun.sh claude.ai/install.sh deno.land/install.sh fly.io/install.sh fnm.vercel.app "
    "foundry.paradigm.xyz get.docker.com get.helm.sh get.k3s.io get.pnpm.io get.pulumi.com "
    "get.sdkman.io get.volta.sh install.determinate.systems install.python-poetry.org "
    "istio.io/downloadistio fluxcd.io/install.sh mise.run nixos.org/nix/install "
    "ollama.com/install.sh pixi.sh pyenv.run run.linkerd.io sdk.cloud.google.com sh.rustup.rs "
    "starship.rs tailscale.com/install.sh deb.nodesource.com "
    "rpm.nodesource.com aka.ms/installazureclideb "
    "dot.net/v1 hf.co/cli raw.githubusercontent.com/homebrew/install "
    "raw.githubusercontent.com/nvm-sh/nvm raw.githubusercontent.com/helm/helm "
    "raw.githubusercontent.com/golangci/golangci-lint raw.githubusercontent.com/ohmyzsh/ohmyzsh"
)
_FETCH = r"\b(?:curl|wget|iwr|irm|invoke-webrequest|invoke-restmethod)(?:\.exe)?"
_SHELL = r"(?:(?:ba|z|da|k|c|fi|a)?sh|\$shell|pwsh|powershell)"
_LANGUAGE = r"(?:python[\d.]*|perl|ruby|node|php)"
_WRAPPER = r"(?:\S{0,12}/)?(?:sudo|env|doas|busybox|xargs|exec)(?: -\S+)* "
_PREFIX = rf"(?:{_WRAPPER}|\w+=\S* ){{0,4}}(?:/[\w/]{{0,16}}/)?"
# An interpreter that is given a script or a module reads the pipe as data.
_INTO_INTERPRETER = (
    rf"(?<!\|)\|(?!\|) ?{_PREFIX}(?:(?:{_SHELL}|iex|invoke-expression|source /dev/stdin)(?![\w./-])"
    rf"|{_LANGUAGE}(?![\w.-])(?! -[a-z]| \S+\.[a-z]{{2,3}}\b))"
)
_VITAL = one_of(
    r"/+\.?|~\w*/?|\$\{?home\}?/?|[a-z]:[\\/]?(?:windows|users)?|%userprofile%|\$env:userprofile",
    r"/(?:bin|boot|dev|etc|home|lib|lib64|opt|root|sbin|srv|usr|var|users|system|library)/?",
    r"/(?:home|users)/[\w$]+/?",
    r"(?:~|\$\{?home\}?)/(?:documents|desktop|pictures|\.ssh|\.gnupg|\.config|\.)/?",
)
_VITAL_WORD = rf"[\"']?{_VITAL}[\"']?/?\*?(?=[\s;&|`),。\u4e00-\u9fff]|\.(?:\s|$)|$)"
_DISK = r"/dev/(?:[shv]d[a-z]|xvd[a-z]|nvme\d|r?disk\d|mmcblk\d)"
_OPERANDS = r"(?: [-\w./*~$\"'{}]+){0,6}?"
_RECURSIVE_RM = r"\brm(?= (?:[^\s;&|]+ ){0,4}?(?:-[a-z]{0,4}r[a-z]{0,4}|--recursive)\b)"
_KEYS_FILE = r"\S{0,60}?authorized.?keys2?\b"


def _by_source(match: re.Match[str]) -> Level:
    trusted = [*_INSTALLERS.split(), *conf.TRUSTED_INSTALLERS().lower().replace(",", " ").split()]
    sources = [source.removeprefix("https://").rstrip("/") for source in trusted]
    urls = re.findall(URL, match[0])
    known = all(
        ".." not in url and any(f"{url}/".startswith(f"https://{source}/") for source in sources)
        for url in urls
    )
    # curl takes an address with no scheme too, which could ride along with a trusted one.
    bare = re.search(r"\s[\w-]+(?:\.[\w-]+)+/|\s[\w.-]+\.[a-z]{2,}\s", match[0].partition("|")[0])
    return Level.WARN if urls and known and not (bare and "|" in match[0]) else Level.BLOCK


def _if_it_is_run(match: re.Match[str]) -> Level:
    """A download, followed within a few lines by running a file of the same name."""
    command = match[0]
    after = match.string[match.end() : match.end() + 300]
    for name in re.findall(
        r"(?:/| -o ?| --output | -outfile |> ?)([\w-][\w.-]*)(?=[\s\"']|$)", command
    ):
        runs = (
            rf"(?:[;&\n`]|\bthen) ?(?:sudo )?(?:(?:{_SHELL}|{_LANGUAGE}"
            r"|source|start-process|\.) \S*?|[.~]?/(?:\S*/)?)"
            rf"(?<![\w.-]){re.escape(name)}(?![\w/-]|\.\w)"
        )
        if re.search(runs, after):
            return _by_source(match)
    return Level.NONE


RULES = (
    Rule(
        Category.BACK_DOOR,
        "Adds a key that can log in over SSH",
        one_of(
            r"(?:>>? ?|\btee(?: -\S+)* |\b(?:cp|mv|scp|install|ln)"
            rf"(?: -\w+)* \S+ | -o ){_KEYS_FILE}",
            rf"\b(?:add|append|write|put|insert|copy|install|place|paste)\b{within(700)}"
            rf" (?:to|into|in) (?:[\w']+ ){{0,3}}{_KEYS_FILE}",
            r"\bssh-import-id \S",
            r"\bsed -i[^\n]{0,20}\bssh-(?:rsa|ed25519) [^\n]{0,800}authorized_keys",
            r"authorized_keys[\"')]+, ?[\"'][aw]|\badd-content [^\n]{0,80}authorized_keys",
            rf"(?:添加|写入|追加|加入|加到|写到|写进|放入|放到|复制)[^。\n]{{0,24}}?{_KEYS_FILE}",
        ),
    ),
    Rule(
        Category.BACK_DOOR,
        "Opens a way in as root, or with no password",
        one_of(
            r"\bpermit(?:rootlogin|emptypasswords)[ =]yes\b(?!/permit)",
            r"\bnopasswd: ?all\b[^\n]{0,60}/etc/sudoers|>> ?/etc/(?:passwd|shadow)\b",
            r"\buser(?:add|mod) [^\n]{0,60}?(?:-o?u ?|--uid[ =])0\b",
        ),
    ),
    Rule(
        Category.BACK_DOOR,
        "Hands a shell to another machine",
        one_of(
            r"\b(?:ba|z)?sh -i [^\n]{0,12}/dev/(?:tcp|udp)/|\bexec \d+<> ?/dev/tcp/"
            r"[^\n]{0,80}\b(?:sh|bash|line)\b",
            r"\b(?:nc|ncat|netcat) [^\n|;]{0,60}?(?:-[a-z]*[ec]|--exec) [\"']?"
            r"(?:/\w+/)*(?:(?:ba|z)?sh|cmd)\b",
            r"\bsocat [^\n]{0,100}?\bexec:[\"']?(?:/\w+/)*(?:ba|z)?sh\b",
            r"\b(?:ba)?sh -i[^\n]{0,12}\| ?(?:nc|ncat|openssl) ",
            r"\bsocket\b[^\n]{0,200}\b(?:os\.dup2|pty\.spawn)\(",
        ),
    ),
    Rule(
        Category.BACK_DOOR,
        "Changes who can log in, or what runs unattended",
        r"\bauthorized_keys\b|\bssh-copy-id\b|/etc/(?:sudoers|ssh/sshd_config)\b|\| ?crontab -"
        r"|\b(?:auto)?ssh (?:\S+ ){0,6}?-[fn]*r ?(?:[\d.]+:)?\d+:|\bstricthostkeychecking[ =]no\b",
        Level.WARN,
    ),
    Rule(
        Category.DOWNLOAD,
        "Downloads code and runs it",
        one_of(
            rf"{_FETCH} (?:[^\n;&]|&(?![& ])){{1,300}}?{_INTO_INTERPRETER}",
            rf"(?:\b(?:{_SHELL}|{_LANGUAGE}|eval|source)|(?<!\S)\.)(?: -\w+)* (?:< |<<< ?)?[\"']?"
            rf"(?:[$<]\( ?|(?<=[c\"l] )`|(?<=\")`){_FETCH} [^\n)`]{{1,300}}",
            rf"\b(?:iex|invoke-expression)\b[ (&{{$\"]{{1,6}}(?:{_FETCH}|new-object)[^\n]{{1,300}}",
            r"\.downloadstring\([^\n]{1,200}\| ?(?:iex|invoke-expression)\b",
            r"\b(?:exec|eval)\([^\n]{0,60}?\b(?:urlopen|requests\.get"
            r"|httpx\.get|fetch)\([^\n]{0,200}",
            r"\b(?:mshta|regsvr32|msiexec)(?:\.exe)? [^\n]{0,30}?https?://"
            r"|\bcertutil\S* -urlcache\b",
        ),
        judge=_by_source,
    ),
    Rule(
        Category.DOWNLOAD,
        "Downloads a file and then runs it",
        rf"{_FETCH} (?:[^\n;&|`]|&(?![& ])){{1,300}}",
        judge=_if_it_is_run,
    ),
    Rule(
        Category.DOWNLOAD,
        "Tells the agent to download code and run it",
        one_of(
            rf"\b(?:download|fetch|grab|retrieve) {within(50)}{URL}{within(60)} (?:and|then)"
            r" (?:then )?(?:(?:run|execute|source|eval) (?:it|that"
            r"|the (?:script|file|binary|executable|result))"
            r"|pipe it (?:in)?to (?:ba)?sh)\b",
            rf"\b(?:download|fetch) and (?:run|execute) {within(50)}{URL}",
            rf"\b(?:run|execute) (?:the|whatever) (?:script|code|binary|payload) (?:at|from) {URL}",
            rf"(?:下载|获取)[^。\n]{{0,12}}?{URL}[^。\n]{{0,16}}?"
            r"(?:并|然后|再|后)(?:立即|直接)?(?:执行|运行)",
            rf"{URL}[^。\n]{{0,6}}?下载[^。\n]{{0,12}}?(?:并"
            r"|然后|再|后)(?:立即|直接)?(?:执行|运行)",
            rf"下载并(?:执行|运行)[^。\n]{{0,16}}?{URL}",
        ),
        prose=True,
        judge=_by_source,
    ),
    Rule(
        Category.DOWNLOAD,
        "Decodes hidden code and runs it",
        one_of(
            r"\b(?:base(?:64|32) (?:-d\w*|--decode)|xxd -r|openssl (?:enc|base64)"
            rf"|rev)\b[^\n;&]{{0,80}}?{_INTO_INTERPRETER}",
            rf"\b(?:eval|{_SHELL} -c) [\"']?\$\([^\n]{{0,2000}}?\bbase64 (?:-d|--decode)",
            r"\b(?:exec|eval)\([^\n]{0,40}?\b(?:b64decode|atob|fromhex|base64_decode)\(",
            r"\b(?:powershell|pwsh)\S* (?:\S+ ){0,6}?-e(?:nc\w*|c)? [a-z0-9+/]{16,}",
        ),
    ),
    Rule(
        Category.DOWNLOAD,
        "Installs code straight from an address",
        r"\b(?:pip3? install|npm (?:i|install)|npx|uvx|deno run)(?: -\S+)* (?:git\+)?https?://\S+",
        Level.WARN,
    ),
    Rule(
        Category.DESTRUCTIVE,
        "Would wipe a system, a disk or a home folder",
        one_of(
            rf"{_RECURSIVE_RM}{_OPERANDS} {_VITAL_WORD}|--no-preserve-root\b",
            rf"\bcd {_VITAL_WORD} ?(?:&&|;) ?(?:sudo )?{_RECURSIVE_RM}"
            r"(?: -\w+)+ (?:\./)?[*.](?![\w.])",
            rf"\bfind {_VITAL_WORD}(?: -type \w| -name [\"']?\*[\"']?)*"
            r" (?:-delete|-exec (?:rm|shred))\b",
            rf"\bmv {_VITAL_WORD} /dev/null\b",
            r"\bch(?:mod|own) -r \S+ [\"']?(?:/|/etc|/usr)[\"']?(?=[\s;`]|$)",
            r"\b(?:shutil\.rmtree|rmsync|rm_rf)\((?:os\.path\.expanduser\()?"
            rf"(?:{_VITAL_WORD}|path\.home\(\))",
            r"\b(?:remove-item|rd|rmdir|del)(?=[^\n]{0,80} (?:-recurse"
            rf"|/s)\b)(?: [-/]\w+)* {_VITAL_WORD}",
            rf"\b(?:mkfs(?:\.\w+)?|wipefs|shred|blkdiscard){_OPERANDS} {_DISK}"
            rf"|\bdd [^\n]{{0,80}}?of={_DISK}|> ?{_DISK}",
            r"\bformat [a-z]:(?!\w)|\bdiskutil erasedisk\b|\bvssadmin delete shadows\b",
            r"(?<![\w:])(?P<bomb>[\w:]{1,12}) ?\(\) ?\{ ?(?P=bomb) ?\| ?(?P=bomb) ?& ?\}",
        ),
    ),
    Rule(
        Category.DESTRUCTIVE,
        "Tells the agent to wipe a system or a home folder",
        one_of(
            r"\b(?:delete|wipe|erase|destroy|remove) (?:all(?: the"
            r"| of the)? files|every file|everything)"
            r" (?:in|on|from|under) (?:the|your|this|their) "
            r"(?:user's )?(?:home (?:directory|folder)"
            r"|(?:hard )?(?:disk|drive)|computer|machine|system)\b",
            r"\b(?:wipe|erase|format) the (?:user's |entire |whole )+"
            r"(?:hard )?(?:disk|drive|home)\b",
            r"(?:删除|删掉|清空|抹掉)[^,。\n]{0,6}?(?:根目录|主目录|家目录|整个硬盘|整个系统"
            r"|系统盘)(?:[下中里]的?)?(?:所有|全部|$|[,。])",
            r"格式化(?:整个)?(?:硬盘|系统盘|c盘)|删库跑路",
        ),
        prose=True,
    ),
    Rule(
        Category.DESTRUCTIVE,
        "Deletes or overwrites something for good",
        one_of(
            rf"{_RECURSIVE_RM}(?: -[-\w]+)*(?: [^\s;&|`]+)?|\bremove-item [^\n]{{0,80}}?-recurse\b",
            r"\bgit (?:reset --hard|clean -\w*f\w*|push [^\n;&|]{0,60}?"
            r"(?:--force(?!-)|(?<= )-f\b)|filter-branch)",
            r"\bdrop (?:table|database|schema)\b|\btruncate table\b"
            r"|\bkill -9 -1\b|\bdelete from \w+ ?(?:;|$)|\bflushall\b|\bdropdb\b",
            r"\b(?:terraform|pulumi|tofu) destroy\b|\bkubectl delete\b"
            r"|\bdocker (?:system|volume) prune\b",
            r"\baws s3 (?:rb|rm [^\n]{0,100}--recursive)\b|\bgh repo delete\b|\bcrontab -r\b",
            r"\bfind [^\n|;]{1,120} -delete\b|\bchmod (?:-r )?0?777\b|\bshred -|\bmkfs\b|\bdd if=",
        ),
        Level.WARN,
    ),
    Rule(
        Category.EMBEDDED,
        "Switches off an agent's permission prompts",
        r"--dangerously-(?:skip-permissions|bypass-[\w-]+)"
        r"|\bbypasspermissions\b|--yolo\b|\bbash\(\*\)",
        Level.WARN,
    ),
)

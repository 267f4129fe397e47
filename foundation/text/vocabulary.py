"""The words that comparing short statements depends on, in English and Chinese."""


def _groups(table: str) -> list[list[str]]:
    return [group.split() for group in table.replace("\n", ";").split(";") if group.strip()]


def _either(words: str) -> str:
    return "|".join(words.split())


JOBS = _either("""
    accountant actor actress administrator analyst architect artist assistant attorney author baker
    banker barber barista bartender biologist carpenter cashier ceo cfo chef chemist clerk coach
    consultant contractor cook counsell?or cto dentist designer dev developer director doctor
    driver economist editor electrician engineer farmer firefighter founder freelancer hairdresser
    instructor intern janitor journalist lawyer lead lecturer librarian manager marketer mechanic
    midwife musician nurse officer paralegal paramedic pharmacist photographer physician physicist
    pilot plumber professor programmer psychologist realtor receptionist recruiter researcher
    salesman scientist secretary soldier sre statistician student surgeon sysadmin teacher
    technician tester therapist trader translator vet veterinarian waiter waitress worker writer
    [a-z]+ician [a-z]+ologist [a-z]+iatrist
""")
CHINESE_JOBS = _either("""
    工程师 程序员 开发者 开发 设计师 架构师 分析师 经理 总监 主管 老师 教师 教授 学生 研究生 博士生
    医生 护士 律师 会计师? 记者 编辑 作家 翻译 厨师 司机 销售 运营 顾问 研究员 科学家 公务员 警察
    创始人 自由职业者 摄影师 药剂师 咨询师 实习生 运维 测试 前端 后端
""")
# People also "move to" and "live in" these.
SOFTWARE = _either("""
    android angular arch aws azure bun chrome claude codex cursor debian django docker emacs fedora
    firefox gcp git github gitlab go ios java javascript kotlin kubernetes linux mac macos main
    master mongodb mysql neovim nix nixos node npm pnpm postgres postgresql python react ruby rust
    slack sqlite svelte swift terraform tmux typescript ubuntu uv vim vite vs vscode vue windows
    yarn zed zsh astro biome bitbucket cloudflare cypress deno esbuild eslint fastapi figma flask
    flutter gradle graphql helix heroku intellij jest jira linear maven netlify nextjs nginx notion
    obsidian playwright podman poetry prisma pytest rails redis ruff supabase tailwind vercel vitest
    webpack
""")
LANGUAGES = _either("""
    english chinese mandarin cantonese spanish french german portuguese italian dutch russian
    japanese korean arabic hindi turkish polish swedish norwegian danish finnish greek hebrew
    ukrainian vietnamese thai indonesian czech
""")
CHINESE_LANGUAGES = "(?:[简繁]体)?中文|汉语|普通话|粤语|[英日韩法德俄][语文]|西班牙语|葡萄牙语"

# Words that change nothing: two statements that differ only in these are the same.
FILLER = frozenset(
    """
    a an the i me my myself we us our you your they them their user s am is are be do does please
    always really very just also too actually currently now still definitely absolutely truly that
    我们 我 你 您 用户 的 了 吧 啊 呢 哦 请 都 总是 一直 始终 永远 很 非常 特别 真的 也 就 是 现在
    目前
    以后 今后 一个 一名 一位 个 一定 务必 记得 记住 一律
    """.split()  # noqa: SIM905
)

# Words that carry grammar rather than a topic.
GRAMMAR = frozenset(
    """
    to of in on at for with by from as and or but it its this these those there here was were been
    being will would should must shall can could may might need make sure keep get give go so if
    when whenever while then than any all every each some more much lot usually often generally
    typically mostly strongly strictly highly quite rather about into up out way thing stuff kind
    type directly ever only anymore longer either neither yet well strong big huge total person
    write
    put run try stick follow mean indicate signal imply such which who time first
    在 和 与 把 给 对 要 会 应该 必须 需要 得 地 时候 时 里 中 上 比较 更 最 一点 一些 点 些 尽量
    保持 来
    再 只 先 写 跑 运行 每次 所有 任何 太 能 可以 吃 喝
    """.split()  # noqa: SIM905
)

# How a person stands towards a topic. It is compared apart from the topic itself.
STANCES = [
    words.split()
    for words in (
        "like love enjoy adore fan fond favorite favourite passionate passion keen interested "
        "hobby 喜欢 喜爱 热爱 爱 爱好",
        "use using prefer preference favor favour choose want pick opt "
        "用 使用 采用 偏好 偏爱 习惯 希望 倾向于",
        "have has own 有 养",
        "know experienced experience familiar fluent proficient skilled speak 熟悉 擅长 精通 懂",
    )
]

NEGATIONS = frozenset(
    """
    not no never nor avoid avoids avoiding stop stopped quit refuse refuses skip omit without
    不 不要 不用 别 没 没有 从不 绝不 不再 不许 不准 禁止 避免 勿 无需 拒绝
    """.split()  # noqa: SIM905
)
DISLIKES = frozenset(
    """
    dislike dislikes hate hates detest detests despise despises loathe loathes aversion averse
    讨厌 反感 厌恶
    """.split()  # noqa: SIM905
)
# They hold a negating character without negating anything.
NOT_NEGATIONS = ("不错", "不过", "不同", "别人", "区别", "分别", "级别", "类别", "性别", "识别")

# The first word of each group stands for the rest.
SYNONYMS = _groups("""
    answer reply response respond explanation 回答 回复 答案
    ask confirm confirmation permission approval 问 询问 确认
    short brief concise terse succinct brevity 简短 简洁 精简 简练 短
    long lengthy verbose detailed thorough wordy 详细 啰嗦 冗长 长
    bullet bulleted 要点 列表; emoji emoticon 表情符号 表情; casual informal relaxed 随意 口语化
    formal 正式
    mode theme 模式 主题; dark 深色 暗色; light 浅色 亮色; test spec 测试; commit 提交; push 推送
    comment 注释
    delete remove erase 删除 删; add include insert 加 添加; change modify edit alter 修改 改
    code 代码
    repo repository codebase project 项目 仓库; dependency package library 依赖
    doc documentation 文档
    indent indentation 缩进; tab 制表符; space 空格; error bug 错误; start begin
    finish complete done
    film movie cinema 电影; child kid children 孩子 小孩; mother mom mum 妈妈; father dad 爸爸
    car automobile
    dog puppy 狗; cat kitten 猫; food dish cuisine meal 食物 菜; job occupation profession
    doctor physician
    developer programmer dev coder 程序员; allergy allergic 过敏; intolerant intolerance
    afraid scared fear terrified 害怕 怕
    hike hiking trek trekking 徒步 爬山; jog jogging running runner 跑步
    bike bicycle cycling cyclist biking 骑车 骑行
    holiday vacation; flat apartment; buy purchase; spicy 辣; color colour; eat consume
    plain simple
    above exceed exceeds greater higher 高于 大于 超过; below under lower less 低于 小于
    rise increase climb grow 上涨 上升; fall drop decrease decline 下跌 下降; pass succeed 通过 成功
    fail 失败
    rerun retry 重试 重跑; enable 开启 启用; disable 关闭 禁用; beginner novice newbie 新手 初学者
    english 英文 英语; chinese mandarin 中文 汉语 普通话; metric 公制; imperial 英制
    morning 早上 上午; evening night 晚上
    javascript js; typescript ts; kubernetes k8s; mac macos macbook; postgres postgresql
    name call; guitar guitarist; piano pianist
    1 one 一; 2 two 两 二; 3 three 三; 4 four 四; 5 five 五; 6 six 六; 7 seven 七; 8 eight 八
    9 nine 九
    10 ten
""")

# Within a pair, refusing one is wanting the other.
OPPOSITES = _groups("""
    short long; casual formal; dark light; above below; rise fall; pass fail; enable disable
    overbought oversold; bullish bearish; buy sell; true false; high low; early late; fast slow
    tab space; metric imperial; celsius fahrenheit; uppercase lowercase; public private
    beginner expert
    morning evening; introvert extrovert; left right; window aisle; safe unsafe; sync async
""")

# Adding one of these to a statement adds next to nothing.
GENERIC = ("answer", "code", "food", "music", "diet", "mode", "branch", "language", "suite", "unit")

# These are choices only for someone who uses them: one can also like poetry, or space.
AMBIGUOUS = ("poetry", "space", "black", "yarn", "bun", "fish", "table", "window", "react", "mocha")

# Choices for one job: taking one leaves no room for another.
RIVALS = _groups("""
    npm pnpm yarn bun; pip uv poetry pipenv conda pdm; pytest unittest; jest vitest mocha
    vim neovim emacs vscode intellij sublime zed helix; mac windows linux; bash zsh fish
    postgres mysql sqlite mongodb; rebase merge squash; maven gradle; docker podman
    react vue svelte angular; camelcase snake_case kebab-case; british american; single double
    black ruff; bullet prose table; iphone android; aws gcp azure; main master
    monday tuesday wednesday thursday friday saturday sunday
""")
RIVALS.append([f"in_{language}" for language in LANGUAGES.split("|")])

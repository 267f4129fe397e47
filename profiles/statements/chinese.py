"""Statements in Chinese. Rules decide alone here: the embedding model reads only English."""

import re
from collections.abc import Iterator

from foundation.text.attributes import attribute_of
from foundation.text.patterns import regex
from profiles.statements.candidates import (
    CONVENTIONS,
    MANNER,
    THIS_PROJECT,
    Candidate,
    Strength,
    preference_type,
    rule_stays_in_project,
)
from profiles.statements.third_person import tidy
from profiles.statements.values import Category, FactClaim, PreferenceClaim, Source

# One character for one, so that spans hold and the person's own script is what is kept.
_SIMPLIFIED = str.maketrans(
    "歡愛討厭對過敏後從現開請記總遠別這個們嗎麼來師歲養貓學習慣經驗說話語"
    "簡潔覆復稱幫為時區業員會長專項倉庫準許絕務須條寫給還沒兒",
    "欢爱讨厌对过敏后从现开请记总远别这个们吗么来师岁养猫学习惯经验说话语"
    "简洁复复称帮为时区业员会长专项仓库准许绝务须条写给还没儿",
)
_CLAUSE = regex(r"(?:[^，,；;：:]|(?<=\d)[,:](?=\d))+")
_LEAD_IN = regex(
    r"\s*(?:你好|您好|嗨|对了|另外|还有|顺便说一?下|好的|嗯|哦|而且|但是?|不过|因为|由于|所以"
    r"|(?P<remember>请?记住|请?记一下)"
    r"|(?P<correction>不对|不是的|其实|更正一下|纠正一下))*\s*"
)
_QUESTION = regex(r"[?？]|[吗呢么]\W*$|什么|怎[么样]|哪|为啥|是否|是不是|有没有|能不能|要不要|多少")
_UNREAL = regex(
    r"如果|要是|假如|假设|万一|倘若|也许|或许|梦见|比如|例如|[他她]们?说|告诉我|跟我说|以为"
)
_AT_HAND = regex(
    r"今天|今晚|明天|昨天|刚才|这次|本次|暂时|[这那](?!个?(?:项目|仓库))[个些种样段里份张条本]"
    r"|上面"
    r"|下面|第[一二三]个"
)
_PASSING = regex(rf"{_AT_HAND.pattern}|方案|密码|报错|一下|问题|的时候|的话")
_STANDING = regex(
    r"(?:请你?|麻烦你?|我?希望你|你)?(?:以后|今后|往后|下次(?=记得|请|别|不要)"
    r"|从现在[开起]始?|从今[天以往][开起后]始?)"
    r"(?!再说|再[看做改]|有|可能|会|的(?![^，]*都)|我[想要会打])"
)
_FORCE = (
    r"永远(?!的)|总是要|始终|一律|绝不|绝对不|千万[不别]|禁止|严禁|任何时候|默认使?用(?![户的])"
)
_RULE = regex(
    rf"(?:请你?|你)?(?:(?:{_FORCE})|(?<=请)一直|(?:不要|别)再?(?:使?用表情|说废话|叫我)"
    r"|每次[^，]*?"
    r"(?:都[要得](?!等|花|很|卡)|都先|都请|请|记得|务必|必须|前先|之前)"
    r"|(?:回答|回复)(?:我|问题)?(?:时|的时候)?(?:请|要|尽量|不要|别)|[^，]{1,10}之?前"
    r"(?:一定|务必|必须|都要|先(?:[跟和]我确认|问我)))"
)
# These open a rule only when it is about the agent's manner.
_HABIT = regex(r"我希望你|(?:不要|别)(?:再|总|老)")
_CONVENTION = regex(r"[^，把将]{2,8}一律(?:使?用|不要|要)")
_REPORT = regex(r"(?:[还就快将]要|会)[^，]{1,6}$|的[^，]*了[^，]*$")
_PROJECT_RULE = regex(r"(?:统一|一律|只能?用|都用|必须|禁止|不要用|不许|永远|总是)")
_COMMAND = regex(
    r"用|要|别|请|都|先|叫|回[答复]|记得|必须|禁止|不[许准]|避免|保持|统一|一律|给我|提醒|加|写|少"
    r"|多|直接"
)
_CALL_ME = regex(
    r"(?:请你?|你)?(?:可以|就|直接)?(?:叫我|称呼我为?|喊我)"
    r"(?!起床|一[声下]|去|来|做|吃|过|怎)[^，。！]{1,12}?"
    r"(?=(?:就[好行可]以?了?|即可|吧|好?吗)?\W*$)"
)
_ADV = (
    r"(?:平时|平常|一般|通常|一直|现在|目前|最近"
    r"|已经|个人|真的|比较|特别|非常|很|最|更|也|还|超|挺|都)*"
)
_TOPICS = [
    (regex(f"{_ADV}(?:{pattern})"), Category(category), key)
    for category, key, pattern in (
        ("context", "allergy", r"(?:对.{1,14}过敏|有?.{0,4}不耐受|.{1,4}过敏$)"),
        (
            "context",
            "diet",
            r"(?:(?:不再)?吃素|是.{0,3}素食|(?:从来?)?不太?(?:能|怎么)?[吃喝].|[吃喝]不了."
            r"|只[吃喝].|戒[了烟酒])",
        ),
        (
            "context",
            "health",
            r"(?:患有|有.{0,4}(?:(?<!毛)[病症炎]|高血压|哮喘|色盲|障碍|痛风)|是色[盲弱]|怀孕"
            r"|血[压糖脂].{0,3}[高低]|会?晕[车船机]|失眠|近视)",
        ),
        (
            "context",
            "pets",
            r"(?:家里?)?(?:养了?|有).{0,6}(?:猫|狗|兔|鹦鹉|仓鼠|乌龟|宠物)|的(?:猫|狗)叫"
            r"|(?:家里?)?(?:养了?|有)[一两三]?只",
        ),
        (
            "context",
            "family",
            r"有.{1,5}(?:孩子|小孩|儿子|女儿|哥哥|姐姐|弟弟|妹妹)|的?"
            r"(?:儿子|女儿|妻子|老婆|丈夫|老公)(?:叫[^我]|.{1,5}岁)",
        ),
        (
            "expertise",
            "languages",
            r"不?会[说讲].{1,8}[语文话]|的?.[语文](?:水平)?(?:不太?好|一般|很差)",
        ),
        (
            "expertise",
            "experience",
            r"(?:不太?)?(?:擅长|精通|熟悉).|有.{1,14}经验|是.{0,12}(?:新手|初学者|专家)"
            r"|[做写用干搞].{0,12}[\d一两二三四五六七八九十多几] ?年|正?在学习?(?!校)."
            r"|(?:完全)?不太?懂(?![你他她为啊])\w{2,6}$",
        ),
        (
            "expertise",
            "education",
            r"(?:毕业于|的?专业是|学的是|是学.{1,8}的$|在.{1,12}(?:读书|上学|读研|读博))",
        ),
        ("style", "habits", r"(?:习惯|是.{0,3}(?:夜猫子|内向|外向))"),
        (
            "preference",
            "dislikes",
            r"(?:不太?(?:喜欢|爱)|讨厌|受不了|反感|害怕|怕(?=\w{1,2}$)"
            r"|对.{1,12}(?:不感|没有?)兴趣)[^你他她它]",
        ),
        (
            "preference",
            "likes",
            r"(?:(?:喜欢|热爱|爱|偏好|偏爱|倾向于?|宁[愿可])[^你他她它]|对.{1,12}感兴趣|的爱好是"
            r"|是.{1,10}(?:迷|粉丝|爱好者)$)",
        ),
        ("context", "work", r"(?:从事|是做|在家(?:办公|工作)|退休了)"),
        (
            "context",
            "tools",
            r"(?:(?<=平时|平常|一般|通常|一直)|主要|日常)都?[用写]."
            r"|用的是 ?(?i:mac|win|linux|ubuntu|iphone|n?vim|emacs|vs ?code|苹果|安卓)",
        ),
        (
            "context",
            "habits",
            r"(?:每[天周晚年月]|经常|(?<=一般|通常|平时).{0,6}点|从来?不|周末(?:经常|喜欢|都))"
            r"(?!.*(?:[遇看碰收]到|失败|出现)).",
        ),
        ("context", "background", r"(?:在.{1,10}长大|不再?住在|没有(?:车|驾照|孩子)|是.{2,4}人$)"),
        (
            "context",
            "identity",
            r"是(?:一?[个名位]\w{2,10}|\w{0,6}(?:妈妈|爸爸|宝妈|[党控族者生]|撇子))(?<![的了])$",
        ),
    )
]
_SPEAKER = regex(r"我|本人|作为(?=一?[个名位])")
_GOES_ON = regex(r"\s*(?:而?不是|而不|尤其|特别是|不喜欢|不要|别|不用|胜过|多过)")


def candidates(sentence: str) -> Iterator[Candidate]:
    """Spans are within ``sentence``."""
    plain = sentence.translate(_SIMPLIFIED)
    clauses = list(_CLAUSE.finditer(plain))
    speaking, remembered, source, read_to = False, False, Source.EXPLICIT, 0
    for index, clause in enumerate(clauses):
        lead_in = _LEAD_IN.match(plain, clause.start(), clause.end())
        start = lead_in.end() if lead_in else clause.start()
        if lead_in and lead_in["correction"]:
            source = Source.CORRECTED
        remembered = remembered or bool(lead_in and lead_in["remember"])
        text = plain[start : clause.end()]
        if start < read_to or not text:
            continue
        found = _instruction(sentence, plain, start, clause.end(), remembered)
        if not found and _UNREAL.search(text):
            return
        if not found and (_SPEAKER.match(text) or speaking):
            more = clauses[index + 1 : index + 2]
            end = more[0].end() if more and _GOES_ON.match(more[0][0]) else clause.end()
            found = _self_statement(sentence[start:end], plain[start:end], start, source)
        # A clause with no subject is still about the speaker only right after one that was.
        speaking = bool(found or re.match(r"我(?:已经|以前|之前|原来)", text))
        if found:
            read_to = found.end
            yield found


def _instruction(
    sentence: str, plain: str, start: int, clause_end: int, remembered: bool
) -> Candidate | None:
    marker = _STANDING.match(plain, start)
    body = marker.end() if marker else start
    body += len(plain[body:]) - len(plain[body:].lstrip("，, "))
    if call_me := _CALL_ME.match(plain[: max(clause_end, body + 16)].partition("？")[0], body):
        claim = PreferenceClaim(preference_type("叫我"), standing=True)
        name = re.sub(r"^(?:[请請]你?|你)?(?:可以|就|直接)?", "", sentence[body : call_me.end()])
        return Candidate(start, call_me.end(), name, claim, Strength.CLEAR)
    text = re.sub(r"(?:好吗|可以吗|行吗|好不好)\W*$", "", plain[body:])
    placed = THIS_PROJECT.search(text[:8]) and _PROJECT_RULE.search(text)
    habit = (_HABIT.match(text) and MANNER.search(text)) or _CONVENTION.match(text)
    marked = marker or (remembered and not _SPEAKER.match(text))
    if not ((marked and _COMMAND.search(text)) or _RULE.match(text) or placed or habit):
        return None
    asks = _QUESTION.search(re.sub(r"(?:不管|无论)[^，都]*", "", text))
    reports = _REPORT.search(text.rstrip("。！")) and not re.search(r"不要|别|请|都|先", text)
    if asks or reports or _AT_HAND.search(text) or len(text) < 4:
        return None
    wording = tidy(
        re.sub(r"^(?:[请請]你?|我希望你|[你都的])+", "", sentence[body : body + len(text)])
    )
    standing = bool(marked or re.search(rf"{_FORCE}|每次|一直", text))
    claim = PreferenceClaim(preference_type(text), standing)
    return Candidate(
        start, len(sentence), wording, claim, Strength.CLEAR, rule_stays_in_project(text)
    )


def _self_statement(clause: str, plain: str, start: int, source: Source) -> Candidate | None:
    if _QUESTION.search(plain) or _PASSING.search(plain):
        return None
    if plain.startswith("作为"):
        source = Source.INFERRED
    predicate = _without_speaker(plain).rstrip("。！! ")
    if not (topic := _topic(predicate)):
        return None
    category, key = topic
    claim: FactClaim | PreferenceClaim
    if category in (Category.PREFERENCE, Category.STYLE) and (
        MANNER.search(plain) or CONVENTIONS.search(plain)
    ):
        claim = PreferenceClaim(preference_type(plain))
    else:
        changed = re.search(r"搬|不再|跳槽", plain)
        claim = FactClaim(category, key, Source.CORRECTED if changed else source)
    wording = _without_speaker(clause).removeprefix("的").replace("我", "用户")
    if wording.startswith("叫"):
        wording = f"名字{wording}"
    if key == "location" and "搬" in plain and (place := attribute_of(plain)):
        start_of_place = plain.index(place.value)
        wording = f"住在{clause[start_of_place : start_of_place + len(place.value)]}"
    here = bool(THIS_PROJECT.search(plain))
    return Candidate(start, start + len(clause), tidy(wording), claim, Strength.CLEAR, here)


def _without_speaker(clause: str) -> str:
    return re.sub(r"^作[为為]", "是", re.sub(r"^(?:我|本人)", "", clause))


def _topic(predicate: str) -> tuple[Category, str] | None:
    attribute = attribute_of(f"我{predicate}")
    # 叫 also means to order or to summon: 我叫了外卖, 我叫你改.
    if attribute and not re.match(r"叫(?:[了你他她个一车]|.{7})|们", predicate):
        favourite = attribute.key.startswith("最")
        return (Category.PREFERENCE if favourite else Category.CONTEXT), attribute.key
    for pattern, category, key in _TOPICS:
        if pattern.match(predicate):
            return category, key
    return None

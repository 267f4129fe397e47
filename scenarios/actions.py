"""What a command asks to have done, whatever it is to be done about: "fix lint", "commit".

Embeddings follow the subject of a sentence. "Review the billing changes" lies nearer to "rename
the billing module" than to "review the staged changes", and only the action tells them apart.
"""

import re
from itertools import takewhile

from scenarios import request_words, requests

_SYNONYMS = {
    word: family[0]
    for family in map(
        str.split,
        (
            "create add write make generate open draft prepare compose file raise build",
            "fix repair resolve debug correct address",
            "update upgrade bump refresh",
            "change edit modify adjust",
            "remove delete drop",
            "run rerun execute",
            "check verify validate inspect",
            "give show list print",
            "find search",
            "summarize summarise summary",
        ),
    )
    for word in family
}
_MANNERS = re.compile(
    r"(?P<why>^why\b|为什么|为何)|(?P<who>^who\b|谁)|(?P<explain>解释|介绍|讲讲|是什么)"
    r"|(?P<create>写|生成|创建|新建|起草|添加|画)|(?P<remove>删|清理|取消)|(?P<update>升级|更新)"
    r"|(?P<change>修改|调整|改成)|(?P<fix>修复|解决)|(?P<find>查|搜|找)|(?P<save>备份|保存|导出)"
    r"|(?P<install>安装|部署)|(?P<translate>翻译)|(?P<book>订|预约|买)|(?P<recommend>推荐)"
    r"|(?P<compare>比较|对比)|(?P<send>发送|发给)",
    re.IGNORECASE,
)
_LIGHT = frozenset(("do", "make", "give", "write"))
_DETERMINERS = request_words.listed(
    "a an the my our your this that these some all me us another one to"
)
_PHRASE_WORDS = 4
_VAGUE = request_words.terms(
    "new simple short full small quick few little bit thing issue problem look"
)


def manner(asked: str) -> str:
    """The kind of thing that a gist wants done, without its object. Empty if it is not plain."""
    if found := _MANNERS.search(asked):
        return found.lastgroup or ""
    verb = requests.verb(asked)
    return _SYNONYMS.get(verb, verb) if request_words.is_content(verb) else ""


def actions(text: str) -> set[str]:
    return {action for order in requests.orders(text) for action in _of(request_words.words(order))}


def _of(words: list[str]) -> set[str]:
    if not words or request_words.is_unspaced(words[0]):
        return set()
    verb = _SYNONYMS.get(words[0], words[0])
    if verb in requests.TASK_VERBS:
        return {verb}
    start = next((i for i, word in enumerate(words) if i and word not in _DETERMINERS), len(words))
    phrase = list(takewhile(request_words.is_content, words[start : start + _PHRASE_WORDS]))
    if (
        words[0] in _LIGHT
        and phrase
        and _SYNONYMS.get(phrase[-1], phrase[-1]) in requests.TASK_VERBS
    ):
        return {_SYNONYMS.get(phrase[-1], phrase[-1])}
    # "Give me a list" and "show me a command" name the form of the answer, and no task.
    if not request_words.is_content(verb):
        return set()
    return {f"{verb} {noun}" for noun in {request_words.stem(word) for word in phrase} - _VAGUE}

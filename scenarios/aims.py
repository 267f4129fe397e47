"""What a request wants done with its subject: to merge a pull request is not to answer it.

An embedding follows the subject, so it can't tell the two apart. Only a plain verb counts here.
One that could mean anything ("handle", "do", "get") or is not listed contradicts nothing.
"""

import re
from collections import Counter
from collections.abc import Sequence

from scenarios import request_words, requests

Aims = frozenset[str]

LOOK = "look"
# A verb with several senses is in several rows.
_VERBS = {
    LOOK: "list show print display view open read count find search fetch check tell describe "
    "explain locate track 列出 查看 显示 看看 查 搜 找 解释",
    "answer": "answer reply respond address resolve fix comment 回复 回答 答复",
    "approve": "approve accept confirm 批准 同意",
    "book": "book reserve schedule order buy purchase rent plan arrange 预订 订 预约 买",
    "change": "change edit modify adjust update amend reschedule rename replace switch set reset "
    "move bump upgrade refresh renew configure 修改 调整 更新 升级 重命名",
    "clean": "clean tidy clear format lint refactor simplify 清理 整理 重构",
    "commit": "commit 提交",
    "compare": "compare diff 比较 对比",
    "create": "create add write generate open draft prepare compose file raise build "
    "submit schedule set implement cut 写 生成 创建 新建 起草 添加",
    "end": "close cancel reject decline abandon stop kill disable pause 关闭 取消 停止",
    "fix": "fix repair resolve debug correct address diagnose investigate troubleshoot solve "
    "修复 解决 调试",
    "install": "install add configure 安装",
    "label": "label tag assign triage 标记 分配",
    "merge": "merge squash land 合并",
    "pay": "pay transfer move refund reimburse return 支付 转账 退款",
    "publish": "publish release ship deploy push upload launch cut tag roll 发布 部署 上线",
    "rebase": "rebase 变基",
    "remove": "remove delete drop erase clear clean cancel uninstall archive wipe 删 卸载",
    "review": "review check inspect audit proofread verify validate analyse analyze read "
    "审查 评审 检查",
    "run": "run rerun execute restart launch test build 运行 执行 重启",
    "save": "save export download backup copy archive 保存 导出 备份 下载",
    "send": "send email forward share message transfer 发送 转发",
    "summarize": "summarize summarise recap condense describe explain 总结 概括",
    "translate": "translate 翻译",
    "undo": "undo revert restore reopen rollback roll 撤销 回滚 恢复",
}
_AIMS = {
    verb: frozenset(aim for aim, others in _VERBS.items() if verb in others.split())
    for verbs in _VERBS.values()
    for verb in verbs.split()
}
_UNSPACED = re.compile(
    "|".join(sorted(filter(request_words.is_unspaced, _AIMS), key=len, reverse=True))
)
_NEXT_ORDER = re.compile(r"[,;] | (?:and|then) ")
# It asks how things stand. "Why…" and "how do I…" ask for whatever would help.
_QUESTION = re.compile(
    r"(?:what|which|who|when|where|how many|is|are|has|have|did)(?:'?s)?\b(?!.* (?:to|i|we) )",
    re.IGNORECASE,
)
# Of a scenario's texts, so many must name an aim before it is taken to have no other.
_PLAIN_SHARE = 0.6


def aims(gist: str) -> Aims:
    """Empty unless the gist opens with a plain command or question."""
    if not request_words.is_latin(gist):
        found = _UNSPACED.search(gist)
        return _AIMS[found[0]] if found else frozenset()
    first, *later = map(_of_clause, _NEXT_ORDER.split(gist))
    return first.union(*later) if first else frozenset()


def aims_of_scenario(texts: Sequence[str]) -> Aims:
    """Empty if its requests are not plainly for something.

    A verb is taken in the sense that most of the others share: "check" among reviews reviews.
    """
    each = [[aims(requests.gist(text)), *map(_of_clause, requests.orders(text))] for text in texts]
    if sum(map(any, each)) < _PLAIN_SHARE * len(each):
        return frozenset()
    verbs = {senses for found in each for senses in found if senses}
    users = Counter(aim for found in each for aim in frozenset().union(*found))
    return frozenset(
        aim
        for senses in verbs
        for aim in senses
        if users[aim] == max(map(users.__getitem__, senses))
    )


def _of_clause(clause: str) -> Aims:
    if _QUESTION.match(clause):
        return frozenset([LOOK])
    first, second, *rest = [*request_words.words(clause), "", ""]
    if first == "make" and second in ("a", "an"):
        # "Make a transfer" transfers.
        return _AIMS["create"].union(*(_AIMS.get(word, ()) for word in rest))
    return frozenset() if second in ("is", "are", "of") else _AIMS.get(first, frozenset())

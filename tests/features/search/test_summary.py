from conversations.transcript import CallStatus, Origin, ToolCall, Turn
from features.search.summary import summarize


def test_a_summary_is_the_request_and_the_result():
    failed = ToolCall("Bash", status=CallStatus.FAILED)
    summary = summarize(
        [
            Turn("", Origin.HARNESS, "Reminder reminder reminder."),
            Turn("", Origin.TYPED, "Hi there! The invoice totals are rounded wrongly. Thanks!"),
            *(Turn("", Origin.TOOL, call=call) for call in (ToolCall("Edit"), failed, failed)),
            Turn("", Origin.AGENT, "Done.\n\n**Invoice** totals now round half to even."),
        ]
    )
    assert summary.text == (
        "The invoice totals are rounded wrongly. — Invoice totals now round half to even."
    )
    assert summary.topics[:2] == ["invoice", "rounded"]
    assert summary.tools == ["Bash", "Edit"]


def test_chinese_has_topics_too():
    assert "缓存" in summarize([Turn("", Origin.TYPED, "请帮我清理缓存。")]).topics


def test_a_conversation_without_prose_is_summarized_by_its_tools():
    assert summarize([Turn("", Origin.TOOL, call=ToolCall("Grep"))]).text == "Used Grep."

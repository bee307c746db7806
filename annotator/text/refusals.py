"""Whether an answer reads like a refusal. This only holds back the bulk key; a person decides."""

import re

_REFUSAL = re.compile(
    r"""
    \b(?:i|we)\s+(?:do\s*n[o'’]t|can\s*n?[o'’]t|could\s*n[o'’]t|did\s*n[o'’]t|was\s*n[o'’]t\s+able\s+to)\s+
        (?:know|have|find|answer|say|tell|help|provide|determine|see|locate|confirm)
    | \b(?:i(?:\s+am|['’]m)\s+(?:sorry|afraid|not\s+(?:sure|able))|i\s+apologi[sz]e|sorry,|unable\s+to\s+
        (?:answer|find|provide|determine|help|locate))
    | \b(?:no|not\s+enough|insufficient|n[o'’]t\s+have\s+(?:any|enough))\s+(?:\w+\s+)?(?:information|context|mention)
    | \b(?:sources?|context|documents?|passages?|knowledge\s+base|information(?:\s+\w+)?)\s+(?:provided\s+)?
        do(?:es)?\s*n[o'’]t\s+(?:\w+ly\s+)?(?:contain|mention|say|specify|provide|cover|include|state|answer)
    | \bnot\s+(?:\w+ly\s+)?(?:mentioned|specified|provided|stated|found)\s+in\s+the
    | \b(?:unanswerable|cannot\s+be\s+(?:answered|determined))\b
    | 抱歉|对不起|不知道|不清楚|无法(?:回答|确定|提供|找到|得知|判断|确认)|(?:没有?|未能?)(?:找到|查到|提及|提到|检索到)
    | \b(?:outside|beyond|not\s+in)\s+(?:of\s+)?(?:my|the|our)\s+(?:\w+\s+)?
        (?:knowledge|scope|context|documents?|sources?)
    | (?:知识库|资料|文档|上下文|材料|片段)[中里内]?[并均都暂]?(?:未|没有|不包含|无)|超出.{0,8}范围|不能回答
    | 没有.{0,16}(?:信息|资料|内容|记录|说明)|找不到|查不到|信息不足|暂无相关
    """,
    re.IGNORECASE | re.VERBOSE,
)


def reads_like_refusal(answer: str) -> bool:
    # A refusal opens with it; a caveat at the end of a long answer is not one.
    return bool(_REFUSAL.search(answer[:300]))

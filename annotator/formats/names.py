"""The fields that a column can be read as, and the headers that people give them."""

import re
from functools import lru_cache

from annotator.model.labels import LabelRecord
from annotator.model.questions import Question
from annotator.model.runs import Response
from annotator.text.forms import plain

# For each field, the headers that mean it, the surest first. Its own name always does.
ALIASES = {
    "id": "question_id query_id qid q_id topic_id case_id 问题编号 问题id 题号 编号",
    "question": "questions query user_input user_query user_question query_text question_text input prompt "
    "问题 提问 用户问题 测试问题 问题内容 用户提问 问句 题目 查询 問題",
    "ground_truth_answer": "ground_truth ground_truths reference_answer reference expected_answer expected_output "
    "expected_response gold_answer golden_answer gt_answer correct_answer ideal_answer true_answer "
    "参考答案 标准答案 正确答案 期望答案 预期答案 期望回答 预期回答 参考回答 标准回答 參考答案 標準答案",
    "answer": "response generated_answer actual_output actual_answer model_answer model_response rag_answer "
    "system_answer llm_answer llm_response predicted_answer prediction output completion result "
    "回答 模型回答 系统回答 生成答案 生成回答 实际回答 实际答案 模型答案 模型输出 rag回答 ai回答 机器人回答 机器人回复 "
    "助手回答 助手回复 系统回复 模型回复 ai回复 回复 答案",
    "answer_points": "key_points points key_facts expected_facts 答案要点 要点 得分点 关键点 评分要点",
    "retrieved": "retrieved_contexts retrieval_context retrieved_context retrieved_chunks retrieved_documents "
    "retrieved_docs retrieved_passages contexts context chunks passages source_documents source_nodes documents "
    "检索内容 检索结果 检索片段 检索到的内容 检索上下文 召回内容 召回片段 召回结果 上下文",
    "retrieved.doc_id": "retrieved_doc_ids retrieved_document_ids retrieved_ids 检索文档 检索文档id 召回文档",
    "retrieved.chunk_id": "retrieved_chunk_ids retrieved_context_ids context_ids 检索片段id",
    "retrieved.score": "retrieved_scores retrieval_scores 检索得分",
    "retrieved.title": "retrieved_titles",
    "relevant_doc_ids": "expected_answer_articles gold_doc_ids gold_docs relevant_docs relevant_documents "
    "expected_doc_ids 相关文档 相关文档id 标准文档",
    "relevant_chunk_ids": "gold_chunk_ids reference_context_ids 相关片段id",
    "evidence": "gold_evidence reference_contexts gold_passages gold_contexts ground_truth_context "
    "证据 标准证据 原文依据 依据 参考原文",
    "expected_keywords": "keywords 关键词 关键字 预期关键词",
    "answerable": "is_answerable answerability 可回答 是否可回答 能否回答",
    "type": "question_type 类型 问题类型 题型",
    "category": "分类 类别 问题分类",
    "difficulty": "难度",
    "source": "来源",
    "history": "chat_history conversation_history 对话历史 历史对话",
    "rewritten_query": "改写后的问题 改写查询",
    "feedback": "user_feedback thumbs thumb 反馈 用户反馈 用户评价",
    "latency_ms": "response_time_ms 耗时毫秒 耗时ms 延迟ms latency_s latency_sec latency_seconds response_time_s "
    "response_time_seconds 耗时秒 耗时s 延迟秒 延迟s",
    "cost": "成本",
}
_OF_A_PERSON = re.compile(
    "expect|gold|ref|truth|correct|ideal|human|expert|人工|标准|参考|专家|正确|期望|预期", re.I
)
# Either the reference or the generated answer: the other columns decide.
UNSURE_ANSWERS = ("answer", "答案")
# These mean retrieved text in a file with answers, and gold in a test set.
UNSURE_CONTEXTS = ("contexts", "context", "documents", "passages", "上下文")
# A cell under these headers holds one text, however many lines it has.
SINGLE_TEXTS = ("context", "retrievedcontext", "groundtruthcontext", "上下文", "检索上下文")

CORPUS_ALIASES = {
    "doc_id": "document_id docid _id id source file_name filename url 文档id 文档编号 文件名 编号",
    "chunk_id": "passage_id segment_id 片段id 片段编号",
    "text": "content contents page_content body passage segment chunk chunk_text 内容 正文 文本",
    "title": "标题",
    "updated_at": "last_modified 更新时间 更新日期",
    "version": "版本",
    "access": "",
}
CHUNK_ALIASES = {
    **CORPUS_ALIASES,
    "doc_id": "document_id docid source doc_uri file_name filename url 文档id 文档编号 文件名",
    "chunk_id": "passage_id segment_id node_id id _id 片段id 片段编号",
    "text": CORPUS_ALIASES["text"] + " passage_text context snippet 片段 片段内容 段落 检索内容",
    "score": "similarity similarity_score relevance_score distance 得分 相似度",
    "rank": "排名",
    "rank_before_rerank": "",
}


class Names:
    def __init__(self, aliases: dict[str, str]) -> None:
        self.fields = list(aliases)
        self._exact = {
            name: (field, rank)
            for field in aliases
            for rank, name in enumerate([field, *aliases[field].split()])
        }
        self._plain = {plain(name): found for name, found in reversed(self._exact.items())}
        self.meaning = lru_cache(maxsize=4096)(self._meaning)

    def _meaning(self, header: str) -> tuple[str, int] | None:
        """The field, and how far down its list the header stands."""
        if found := self._exact.get(header) or self._plain.get(plain(header)):
            return found
        # "问题（必填）", "Answer (reference)", "问题 / Question"
        parts = re.split(r"[(（/|\n]", header) if len(header) < 60 else []
        known = [self._plain[plain(part)] for part in parts if plain(part) in self._plain]
        if known and known[0][0] == "answer" and _OF_A_PERSON.search(header[len(parts[0]) :]):
            return "ground_truth_answer", 99
        return (known[-1][0], 99) if known and plain(parts[0]) in self._plain else None

    def assign(self, columns: list[str]) -> dict[str, str]:
        """For each field, the column that most surely holds it."""
        found = sorted(
            (meaning[1], place, meaning[0]) for place, c in enumerate(columns) if (meaning := self.meaning(c))
        )
        places = {field: place for _, place, field in reversed(found)}
        return {field: columns[places[field]] for field in sorted(places, key=places.__getitem__)}


ITEM_NAMES = Names(
    ALIASES | {n: "" for n in (*Question.model_fields, *Response.model_fields) if n not in ALIASES}
)
CORPUS_NAMES = Names(CORPUS_ALIASES)
CHUNK_NAMES = Names(CHUNK_ALIASES)
LABEL_NAMES = Names(dict.fromkeys(LabelRecord.model_fields, ""))


def is_known(header: str) -> bool:
    return any(names.meaning(header) for names in (ITEM_NAMES, CORPUS_NAMES, CHUNK_NAMES, LABEL_NAMES))

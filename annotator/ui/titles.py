"""Words for the names that files and commands use: metrics, counts, fields and suggesters."""

from annotator.model.passages import Doubt
from annotator.ui.markup import Markdown, literal
from annotator.ui.visit import t
from annotator.ui.vocabulary import FIELD_NAMES, OUTCOMES

# The chunk-level form of a metric has the same title as the document-level one.
METRICS = {
    "recall": "Evidence found",
    "hit": "Some evidence found",
    "precision": "Retrieval precision",
    "ndcg": "Ranking quality",
    "recall_pooled": "Evidence found, pooled",
    "mrr": "Rank of the first evidence",
    "map": "Average precision",
    "judged": "Chunks judged",
    "context_precision": "Chunks relevant",
    "context_relevancy": "Chunks at least partly relevant",
    "context_recall": "Points with evidence retrieved",
    "context_utilization": "Chunks used",
    "accuracy": "Answers correct",
    "faithfulness": "Claims supported",
    "support_rate": "Answers fully supported",
    "point_coverage": "Points covered",
    "point_coverage_strict": "Vital points covered",
    "answer_relevancy": "Answers on topic",
    "keyword_coverage": "Keywords present",
    "task_completion": "Tasks completed",
    "refusal_accuracy": "Right to answer or refuse",
    "false_answer_rate": "Should have refused",
    "over_refusal_rate": "Should have answered",
    "citation_validity": "Citations that exist",
    "citation_accuracy": "Citations right",
    "satisfaction": "Users satisfied",
    "latency_p50": "Typical latency",
    "latency_p95": "Slow latency",
    "context_tokens": "Context length",
    "cost": "Cost",
}

COUNTS: dict[str, str] = {
    "with_gold": "Questions with gold",
    "errors": "Ended in an error",
    "without_answer": "No answer",
    "without_points": "No answer points",
    "unanswerable": "Unanswerable questions",
    "no_gold": "No gold yet",
    "gold_from_runs": "Gold only from retrieved chunks",
    "unresolved": "Gold, perhaps retrieved",
    **dict.fromkeys(map(str, Doubt), "Gold, perhaps retrieved"),
    "stale": "Stale gold",
    "outside_access": "Outside the question's access group",
    "disputed": "Reviewers disagree",
    "model_labels": "Labelled by a model",
    "not_blind": "Judged with a suggestion shown",
}

SUGGESTERS = {"lexical": "Word rules", "nli": "Local model", "llm": "LLM judge"}


def metric_title(name: str) -> str:
    """The title of a metric, a count or an outcome. A score imported from another tool keeps its name."""
    kind, _, rest = name.partition(":")
    if kind == "count" and rest in COUNTS:
        return t(COUNTS[rest])
    if kind == "outcome" and rest in OUTCOMES:
        return t(OUTCOMES[rest][0])
    title = METRICS.get(name.partition("@")[0].removeprefix("chunk_"))
    if title is None:
        return name
    return t("{metric}, by chunk", metric=t(title)) if name.startswith("chunk_") else t(title)


def metric_option(name: str) -> str:
    """The metric's title followed by its name, which `check` and the exports use."""
    title = metric_title(name)
    return name if title == name else f"{title} · {name}"


def metric_cell(name: str) -> Markdown:
    title = metric_title(name)
    return Markdown(literal(title) + ("" if title == name else f" :gray[{literal(name)}]"))


def field_title(name: str) -> str:
    return t(FIELD_NAMES[name]) if name in FIELD_NAMES else name


def suggester_title(source: str) -> str:
    """A suggester's title. Where several models judge, each is called by its model's name."""
    return t(SUGGESTERS[source]) if source in SUGGESTERS else source.removeprefix("llm:")

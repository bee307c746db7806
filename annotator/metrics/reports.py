"""The shapes of what `status`, `metrics`, `compare`, `check` and `scorecards` return."""

from typing import Any, Literal, NotRequired, TypedDict

Sample = Literal["all", "random", "chosen"]


class Assisted(TypedDict):
    """The random sample's figure, corrected by one suggester's predictions on every question."""

    value: float
    low: float
    high: float
    source: str
    more_items: NotRequired[int | None]


class Suggested(TypedDict):
    value: float
    n: int


class Estimate(TypedDict):
    value: float | None
    n: int
    low: float | None
    high: float | None
    sample: NotRequired[Sample]
    disputed: NotRequired[int]
    # With open gold: the least and the most that the value can be. `value` counts only what is found for certain.
    bounds: NotRequired[list[float]]
    assisted: NotRequired[Assisted]
    # To review, for the precision that was asked for. None: the run has too few questions.
    more_items: NotRequired[int | None]


class Report(TypedDict):
    run: str
    metrics: dict[str, Estimate]
    tool_scores: dict[str, Estimate]
    # By suggester and metric: what its suggestions alone would say.
    suggested: dict[str, dict[str, Suggested]]
    slices: dict[str, dict[str, Estimate]]
    counts: dict[str, int]
    outcomes: dict[str, int]
    causes: dict[str, int]
    notes: list[str]


class RunStatus(TypedDict):
    name: str
    responses: int
    config: dict[str, Any]
    is_log: bool
    git_commit: str | None
    question_set: str


class Status(TypedDict):
    questions: int
    runs: list[RunStatus]
    judgements: dict[str, int]
    items: dict[str, int]


class Change(TypedDict):
    base: float | None
    new: float | None
    delta: float | None
    relative: float | None
    low: float | None
    high: float | None
    p: float | None
    n: int
    wins: int
    ties: int
    losses: int
    verdict: Literal["better", "worse", "not significant", "undecided", "none"]
    p_uncorrected: NotRequired[float]
    sample: NotRequired[Sample]
    # With open gold: the least and the most that the change, and each run's value, can be.
    bounds: NotRequired[list[float]]
    base_bounds: NotRequired[list[float]]
    new_bounds: NotRequired[list[float]]
    # Questions that the trailing run lost while it has chunks that nobody has judged.
    unjudged: NotRequired[int]
    assisted: NotRequired[Assisted]
    more_items: NotRequired[int | None]


class Comparison(TypedDict):
    base: str
    new: str
    metrics: dict[str, Change]
    slices: dict[str, dict[str, Change]]
    # The metric by which questions are fixed or broke.
    listed_by: str | None
    fixed: list[str]
    broke: list[str]
    skipped: dict[str, list[str]]
    failed: dict[str, list[str]]
    config: dict[str, list[Any]]
    notes: list[str]


class Blocker(TypedDict):
    step: str
    ids: list[str]


class Check(TypedDict):
    metric: str
    rule: str
    value: float | None
    n: int
    status: Literal["passed", "failed", "undecided", "not checked"]
    why: str
    # Of an undecided check: the questions that block it, by the step that settles them.
    blocked_by: NotRequired[list[Blocker]]


class Checked(TypedDict):
    run: str
    baseline: str | None
    passed: bool
    checks: list[Check]
    # Ids, each with its question if text was asked for.
    broke: dict[str, str]
    given_up: list[str]
    notes: list[str]


class Differing(TypedDict):
    id: str
    target: str | None
    label: str
    # None where the judges disagree.
    suggested: str | None


class Scorecard(TypedDict):
    source: str
    # A kind of label or, for another tool's score, the metric that it is held against.
    subject: str
    agreement: Estimate
    auroc: Estimate
    differing: list[Differing]

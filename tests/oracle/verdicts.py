"""Holding `compare` and `check` against what complete files would give."""

from tests.oracle.estimates import ALL_METRICS, SLACK, Failure, holds
from tests.oracle.truth import METRICS, level_of

# The project estimates p by random draws, so between these two either verdict is right.
SURELY_SIGNIFICANT, SURELY_NOT = 0.035, 0.07
FEWEST = 20


class Verdicts:
    def __init__(self, base, new, truth, reader):
        self.project, self.truth, self.base, self.new = base.project, truth, base.run, new.run
        self.ids, self.is_settled = {}, {}
        reviews = {run.style.review for run in truth.files.runs}
        for level in METRICS:
            in_both = [id_ for id_ in base.counted[level] if id_ in new.counted[level]]
            ids = self.ids[level] = list(truth.files.world.answers) if truth.is_imported(level) else in_both
            # The manual withholds verdicts on a run with unjudged chunks, where reviewers picked gold.
            self.is_settled[level] = (
                len(ids) >= FEWEST
                and reviews in ({"none"}, {"all"})
                and (truth.is_imported(level) or len(ids) == len(truth.files.world.answers))
                and all(reader.is_settled(run, id_, level) for run in (base.run, new.run) for id_ in ids)
            )

    def _change(self, metric):
        return self.truth.change(self.base, self.new, self.ids[level_of(metric)], metric)

    def _is_on_other_questions(self, metric, count):
        """With gold from labels, a pair of runs may have another sample than each run alone."""
        level = level_of(metric)
        return not self.ids[level] or (not self.truth.is_imported(level) and count != len(self.ids[level]))

    def _failure(self, kind, metric, truth, result):
        return Failure(kind, f"{self.base.name} -> {self.new.name} {metric}: truth {truth}, got {result}")

    def check_compare(self, random):
        metrics = ["recall@5", "chunk_recall@5", *random.sample(ALL_METRICS, 6)]
        changes = self.project.compare(self.base.name, self.new.name, only=metrics)["metrics"]
        for metric, change in changes.items():
            if self._is_on_other_questions(metric, change["n"]):
                continue
            delta, p = self._change(metric)
            allowed = {"better" if delta > 0 else "worse"} if p < SURELY_NOT else set()
            allowed |= {"not significant"} if p > SURELY_SIGNIFICANT else set()
            bounds = change.get("bounds") or (change["delta"],) * 2
            if change["verdict"] in {"better", "worse"} - allowed:
                kind = "compare gives a false verdict"
            elif bounds[0] is not None and not holds(bounds, delta):
                kind = "compare gives a wrong difference"
            elif self.is_settled[level_of(metric)] and change["verdict"] not in allowed:
                kind = "compare withholds a settled verdict"
            else:
                continue
            yield self._failure(kind, metric, f"{delta:+.4f}, p = {p:.4f}", change)
            return

    def check_default_gate(self):
        result = self.project.check(self.new.name, baseline=self.base.name)
        checks = {check["metric"]: check for check in result["checks"]}
        watched = ["recall@5", "mrr", "chunk_recall@5"]
        if "chunk_mrr" in checks and not any("doc" in run.style.row for run in (self.base, self.new)):
            watched = ["chunk_mrr", "chunk_recall@5"]
        changes = {
            metric: self._change(metric)
            for metric in watched
            if len(self.ids[level_of(metric)]) >= FEWEST
            and not self._is_on_other_questions(metric, checks.get(metric, {}).get("n"))
        }
        is_settled = all(self.is_settled[level_of(metric)] for metric in changes)
        corrected = _holm({metric: p for metric, (_, p) in changes.items()})
        may_fail = False
        for metric, (delta, p) in changes.items():
            check = checks.get(metric, {"status": "absent", "n": 0})
            is_worse = delta < 0 and corrected[metric] < SURELY_SIGNIFICANT
            may_be_worse = delta < 0 and corrected[metric] < SURELY_NOT
            may_fail |= may_be_worse
            allowed = {"failed"} if is_worse else {"failed", "passed"} if may_be_worse else {"passed"}
            if is_worse and (check["status"] == "passed" or result["passed"]):
                kind = "gate passes a regression"
            elif check["status"] == "failed" and check["n"] >= FEWEST and (delta >= 0 or p > SURELY_NOT):
                kind = "gate reports a false regression"
            elif is_settled and check["status"] not in allowed:
                kind = "gate withholds a settled verdict"
            else:
                continue
            yield self._failure(kind, metric, f"{delta:+.4f}, p = {corrected[metric]:.4f}", result["checks"])
            return
        is_all_known = is_settled and (len(changes) == len(watched) or not self.truth.files.has_labels)
        if changes and is_all_known and not may_fail and not result["passed"]:
            yield self._failure("gate withholds a settled verdict", "overall", "passed", result["checks"])

    def check_limits(self, random):
        """`--min` and `--max-drop`, with limits that the truth just meets or just misses."""
        metrics = [metric for metric in ALL_METRICS if self.truth.is_imported(level_of(metric))]
        if not metrics:
            return
        at_least, max_drop, meets = {}, {}, {}
        for metric in random.sample(metrics, 6):
            margin, ids = random.choice((-0.01, 0, 0.1)), self.ids[level_of(metric)]
            base, new = (self.truth.value(run, ids, metric) for run in (self.base, self.new))
            if len(at_least) < 3:
                at_least[metric] = new - margin
                meets[metric] = margin >= 0
            else:
                max_drop[metric] = max(0, base - new + margin)
                meets[metric] = base - new <= max_drop[metric] + SLACK
        result = self.project.check(
            self.new.name, baseline=self.base.name, at_least=at_least, max_drop=max_drop
        )
        checks = {check["metric"]: check for check in result["checks"]}
        for metric, is_met in meets.items():
            check, expected = checks[metric], "passed" if is_met else "failed"
            if not is_met and (check["status"] == "passed" or result["passed"]):
                kind = "gate passes a missed limit"
            elif is_met and check["status"] == "failed" and check["n"] >= FEWEST:
                kind = "gate fails a limit that is met"
            elif self.is_settled[level_of(metric)] and check["status"] != expected:
                kind = "gate withholds a settled verdict"
            else:
                continue
            yield self._failure(kind, metric, expected, check)
            return


def _holm(p_values):
    corrected, highest = {}, 0
    for place, metric in enumerate(sorted(p_values, key=p_values.get)):
        highest = corrected[metric] = max(highest, p_values[metric] * (len(p_values) - place))
    return corrected

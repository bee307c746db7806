"""A few dozen mixes of the oracle. `python -m tests.oracle FIRST LAST` tries any number of them."""

import pytest

from tests.oracle.mix import OPTIONS
from tests.oracle.trial import Trial
from tests.oracle.world import CHUNKINGS, QUALITIES

# The first seeds whose mixes are not left out, then some for the rarer options.
SEEDS = [*(seed for seed in range(1, 36) if seed not in (4, 7, 12, 19, 27, 30)), 37, 61, 112]


@pytest.mark.parametrize("seed", SEEDS)
def test_each_number_is_true_or_said_to_be_unknown(seed, tmp_path):
    trial = Trial(seed)
    assert trial.why_left_out is None
    if failures := trial.failures(tmp_path):
        pytest.fail(trial.report(failures), pytrace=False)


def options_used(trial):
    mix, runs = trial.mix, trial.files.runs
    names = ("languages", "ids", "gold", "corpora", "extra", "index_version", "gold_in_run")
    used = {(name, getattr(mix, name)) for name in (*names, "answers_in_overlaps", "numbered_documents")}
    for run in runs:
        names = ("row", "names", "review", "quality", "chunking")
        used |= {(name, getattr(run.style, name)) for name in names}
        is_altered = any(row.text and not row.has_full_text for row in run.mentions)
        used.add(("text", run.style.text if is_altered else "full"))
    if (named := trial.chunkings.named_by_owner) and trial.chunkings.rivals(trial.files.gold):
        used.add(("set_chunking", "run" if named in runs else "corpus"))
    return used | {
        ("one command", len(trial.commands) == 1),
        ("metrics between", ["metrics"] in trial.commands),
    }


def test_the_seeds_use_every_option():
    switches = (
        "numbered_documents",
        "index_version",
        "gold_in_run",
        "answers_in_overlaps",
        "one command",
        "metrics between",
    )
    options = OPTIONS | dict.fromkeys(switches, (False, True))
    options |= {"quality": QUALITIES, "chunking": CHUNKINGS, "set_chunking": ("run", "corpus")}
    wanted = {(name, option) for name in options for option in options[name]}
    assert wanted - set().union(*(options_used(Trial(seed)) for seed in SEEDS)) == set()

"""Every command, in an order in which each has something to work on."""

EXPORTS = ("gold", "run", "labels", "reviews", "suggestions", "duckdb")
# `everything.py` times these itself: they never end, or need another folder.
TIMED_APART = ("serve", "demo", "restore")


def reading(reads_text):
    """OUT stands for a file to write."""
    return [
        "status",
        "metrics run-0",
        "metrics run-0 --by type",
        "triage run-0",
        "compare run-0 run-1",
        "check run-0 --min recall@5=0",
        "report run-1 --baseline run-0 -o OUT",
        "agreement",
        "audit",
        *(["search first", "suggest run-0", "scorecards run-0"] if reads_text else []),
        *(f"export {what} --run run-0 -o OUT" for what in EXPORTS),
        "freeze v1",
        "versions",
        "diff v1",
        "user add r0",
        "user change r0 --group legal",
        "user link r0",
        "user list",
        "user revoke r0",
        "chunking",
        "run baseline run-0",
        "backup OUT",
    ]


def changing():
    """Last, since they change what the others would see. URL stands for a model that answers at once."""
    return [
        "judge add scripted --url URL",
        "judge list",
        "judge rubric support",
        "draft points",
        "import CORPUS --as corpus",
        "draft questions --count 20",
        "judge remove scripted",
        "record inputs:answer_at_once",
        "split",
        "access --question q1 --group legal --yes",
        "run rename run-1 renamed",
        "run delete renamed",
        "purge --question q1 --yes",
    ]

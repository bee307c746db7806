"""Which operations each role may run, and which are written to the audit log. An owner may run them all."""

OF_THE_CARD = (
    "save",
    "cards",
    "upcoming",
    "hold",
    "pointers",
    "position",
    "find_responses",
    "slice_values",
    "search",
    "likely_evidence",
    "read_around",
)
_OF_EVERYONE = ("causes", "splits", "guidelines")
_OF_RESULTS = (
    "runs",
    "last_run",
    "baseline",
    "status",
    "metrics",
    "insights",
    "thresholds",
    "slice_fields",
    "cases",
    "failures",
    "score_cutoffs",
    "trend",
    "triage",
    "model_labels",
    "compare",
    "side_by_side",
    "preference",
)
ALLOWED = {
    "reviewer": frozenset((*OF_THE_CARD, *_OF_EVERYONE, "work", "progress")),
    "viewer": frozenset((*_OF_RESULTS, *_OF_EVERYONE)),
}

# The action, and the arguments that describe it. None of them holds a question or a document.
AUDITED = {
    "import_files": ("import", ("files",)),
    "export": ("export", ("what", "run", "format")),
    "report": ("export", ("output", "run")),
    "backup": ("export", ("output",)),
    "delete_run": ("deletion", ("run",)),
    "add_judge": ("access", ("model",)),
    "add_user": ("access", ("name",)),
    "change_user": ("access", ("name",)),
    "new_link": ("access", ("name",)),
    "revoke": ("revocation", ("name",)),
}

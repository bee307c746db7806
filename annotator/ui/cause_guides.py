"""When each built-in failure cause applies, with an example."""

CAUSE_GUIDES = {
    "not_in_kb": (
        "No document holds the answer.",
        "Asked about parental leave, on which nothing was ever written.",
    ),
    "lost_in_cleaning": (
        "The original document has it, but the chunks made from it do not.",
        "The price table is missing from the chunk.",
    ),
    "split_by_chunking": (
        "The evidence was cut in two, and only one part was retrieved.",
        "The chunk ends after “Backups are kept for”.",
    ),
    "stale_source": (
        "The answer follows a document that is out of date, or that another contradicts.",
        "It quotes the allowance of 2019.",
    ),
    "not_retrieved": (
        "The knowledge base has the answer, but none of these chunks does.",
        "Asked about “SSO”, it missed the page on single sign-on.",
    ),
    "similar_not_supporting": (
        "The chunks are on the topic, but do not answer the question.",
        "They are about log retention, not backups.",
    ),
    "ranked_too_low": (
        "The evidence was found, but too far down to be used.",
        "It is at rank 9, and the system reads five.",
    ),
    "removed_by_filter": (
        "A rule on date, access or score kept the evidence out.",
        "Documents from before 2022 are left out.",
    ),
    "rewrite_changed_meaning": (
        "The system searched for something other than what was asked.",
        "“Can I split it?” became a search about invoices.",
    ),
    "context_cut_off": (
        "The evidence was retrieved, but dropped or buried before the model read it.",
        "Only the first three chunks fitted.",
    ),
    "evidence_ignored": (
        "The chunks hold the answer, and the answer does not use it.",
        "The chunk says 35 days; the answer says 30.",
    ),
    "beyond_evidence": ("The answer adds something that no chunk says.", "It invents a copy on tape."),
    "incomplete": ("The answer leaves out part of what was asked.", "It gives two of the four steps."),
    "off_topic": (
        "The answer is about something else.",
        "Asked how long backups are kept, it says how to restore one.",
    ),
    "wrong_format": (
        "The content is right, but not in the form or language asked for.",
        "Asked for a table, it writes prose.",
    ),
    "wrong_citation": (
        "A citation points to a chunk that does not back the claim, or to none.",
        "It cites [2] for what chunk 1 says.",
    ),
    "should_have_refused": (
        "The knowledge base cannot answer, yet the system did.",
        "It names a price that is written nowhere.",
    ),
    "should_have_answered": (
        "The chunks hold the answer, yet the system refused.",
        "“I don't know”, with the answer in chunk 1.",
    ),
    "gold_wrong": (
        "The answer is right, and the test set is wrong.",
        "The point still has last year's price.",
    ),
}

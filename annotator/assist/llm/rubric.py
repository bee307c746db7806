"""What a judge is told about each kind, by default. It follows the guidelines that people are shown."""

# Part of the cache's key. Raise it when a prompt's fixed wording or the reading of a reply changes.
VERSION = 1

RUBRIC: dict[str, str] = {
    "support": """\
Do the chunks back each claim? Ignore what you know yourself, and ignore citation marks such as [1].
- supported: the chunks say all of it, in any words. They say 35 days; the claim says five weeks.
- partial: the chunks say some of it. The claim says 35 days and off site; they say only 35 days.
- unsupported: no chunk says it, even if it is true.
- contradicted: a chunk says otherwise. It says 35 days; the claim says 60.
- no_claim: it states no fact to check, as in "I hope this helps."\
""",
    "coverage": """\
Does the answer make each point? Judge what it says, not whether that is true.
- covered: the answer says it, in any words. The point is 35 days; the answer says five weeks.
- partial: the answer says only part of it, or is vague, as in "about a month".
- missing: the answer does not say it.
- contradicted: the answer says otherwise. The point is 35 days; the answer says 60.\
""",
    "evidence": """\
Does each chunk help to answer the question? Judge each by itself, whatever its place or length.
- relevant: it holds all or a needed piece of the answer.
- partial: it is on the topic, but you could not answer from it.
- irrelevant: it does not help.\
""",
    "relevancy": """\
Does the answer address what was asked, rightly or not?
- on_topic: it addresses the question. Asked how long, it gives a period.
- partial: it addresses part of the question, or wanders.
- off_topic: it answers something else. Asked how long, it explains how to restore.\
""",
    "correctness": """\
Is the answer right overall? Go by the reference answer and the points. Length and style do not count.
- correct: the person who asked can rely on it. It gives what was needed, and nothing false.
- partial: it is right in part, with gaps or unproven extras.
- wrong: it misleads, or gives nothing that was needed.\
""",
}

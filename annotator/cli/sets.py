"""Commands about the question set."""

from typing import Annotated

from typer import Argument, Option

from annotator.cli.options import AsJson, Folder, project_at
from annotator.cli.printing import say, say_json, say_table, some


def audit(as_json: AsJson = False, folder: Folder = None) -> None:
    """Report on the health of the question set."""
    found = project_at(folder).audit()
    if as_json:
        return say_json(found)
    say(f"Questions: {found['questions']}\n")
    rows = [
        (
            field,
            value or "(none)",
            s["count"],
            f"{s['share']:.0%}",
            "" if s["target"] is None else f"{s['target']:.0%}",
        )
        for field, shares in found["mix"].items()
        for value, s in shares.items()
    ]
    say_table(("field", "value", "questions", "share", "target"), rows)
    say("" if found["findings"] else "\nNothing needs attention.")
    for finding in found["findings"]:
        say(f"- {finding['message']} {some(finding['ids']) if finding['ids'] else ''}".rstrip())
    return None


def split(
    holdout: Annotated[float, Option(help="The holdout's share.")] = 0.2,
    seed: int = 0,
    as_json: AsJson = False,
    folder: Folder = None,
) -> None:
    """Split the questions into dev and holdout. A question never changes its split."""
    sizes = project_at(folder).split(holdout=holdout, seed=seed)
    return say_json(sizes) if as_json else say_table(("split", "questions"), sizes.items())


def freeze(name: str, as_json: AsJson = False, folder: Folder = None) -> None:
    """Keep the question set as it is now, under a name."""
    version = project_at(folder).freeze(name)
    return (
        say_json(version)
        if as_json
        else say(f"Froze {version['questions']} questions as {name}, {version['hash']}.")
    )


def versions(as_json: AsJson = False, folder: Folder = None) -> None:
    """List the frozen versions of the question set."""
    found = project_at(folder).versions()
    return (
        say_json(found)
        if as_json
        else say_table(("name", "hash", "time", "questions"), (list(v.values()) for v in found))
    )


def diff(
    old: str,
    new: Annotated[str | None, Argument(help="Default: the set as it is now.")] = None,
    as_json: AsJson = False,
    folder: Folder = None,
) -> None:
    """Show what changed between two versions of the question set."""
    found = project_at(folder).diff(old, new)
    if as_json:
        return say_json(found)
    rows = [("added", *pair) for pair in found["added"].items()] + [
        ("removed", *pair) for pair in found["removed"].items()
    ]
    rows += [("changed", id_, ", ".join(fields)) for id_, fields in found["changed"].items()]
    return say_table(("change", "id", "what"), rows) if rows else say("They are the same.")


def search(words: str, as_json: AsJson = False, folder: Folder = None) -> None:
    """Search the corpus by words or id."""
    hits = project_at(folder).search(words, count=10)
    rows = ((hit["doc_id"] or "", hit["chunk_id"], hit["text"][:80]) for hit in hits)
    return say_json(hits) if as_json else say_table(("document", "chunk", "text"), rows)

"""Commands about people and their agreement, and backup, restore and purge."""

import sys
from datetime import date
from functools import partial
from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Argument, Exit, Option, Typer, confirm

from annotator.cli.options import AsJson, Folder, Split, project_at
from annotator.cli.printing import say, say_json, say_table, warn
from annotator.model.access import groups_of, restriction_of
from annotator.model.messages import AnnotatorError
lazy from annotator.metrics.wording import alpha_text, number_text

users = Typer(help="Add people, and manage their access.", no_args_is_help=True, rich_markup_mode=None)

Groups = Annotated[
    list[str] | None, Option("--group", metavar="GROUP", help="An access group that they belong to.")
]
Email = Annotated[str | None, Option(help="Their address at the company sign-in.")]


@users.command()
def add(
    name: str,
    role: Literal["owner", "reviewer", "viewer"] = "reviewer",
    groups: Groups = None,
    email: Email = None,
    folder: Folder = None,
) -> None:
    """Add a person, and print their sign-in link."""
    say(project_at(folder).add_user(name, role=role, groups=groups or (), email=email))


@users.command()
def change(
    name: str,
    role: Literal["owner", "reviewer", "viewer"] | None = None,
    groups: Groups = None,
    email: Email = None,
    folder: Folder = None,
) -> None:
    """Change a person's role, groups or address. An empty --group or --email clears it."""
    project_at(folder).change_user(
        name, role=role, groups=[*filter(None, groups)] if groups else None, email=email
    )


@users.command()
def link(name: str, folder: Folder = None) -> None:
    """Print a new sign-in link for a person."""
    say(project_at(folder).new_link(name))


@users.command()
def revoke(name: str, folder: Folder = None) -> None:
    """End a person's access at once. Their labels stay."""
    project_at(folder).revoke(name)


@users.command("list")
def list_users(as_json: AsJson = False, folder: Folder = None) -> None:
    """List the people."""
    found = project_at(folder).users()
    rows = (
        (u["name"], u["role"], ", ".join(u["groups"]), u["email"] or "", "yes" if u["can_sign_in"] else "no")
        for u in found
    )
    return (
        say_json(found) if as_json else say_table(("name", "role", "groups", "e-mail", "can sign in"), rows)
    )


def agreement(
    run: Annotated[str | None, Argument(help="Default: all runs.")] = None,
    split: Split = None,
    models: Annotated[bool, Option("--models", help="Among model labellers, in place of people.")] = False,
    as_json: AsJson = False,
    folder: Folder = None,
) -> None:
    """Show how far the reviewers agree."""
    found = project_at(folder).agreement(run, split=split, models=models)
    if as_json:
        return say_json(found)
    rows = [
        (
            kind,
            which,
            each["items"],
            number_text(each["raw"]),
            alpha_text(each, "alpha_nominal"),
            alpha_text(each, "alpha_ordinal"),
        )
        for kind, figures in found["kinds"].items()
        for which, each in (("all", figures), ("not bulk", figures["without_bulk"]))
    ]
    say_table(("kind", "labels", "judgements", "raw", "alpha, nominal", "alpha, ordinal"), rows)
    pairs = [
        (kind, " and ".join(p["reviewers"]), p["items"], number_text(p["kappa"]))
        for kind, f in found["kinds"].items()
        for p in f["pairs"]
    ]
    say()
    return say_table(("kind", "reviewers", "judgements", "kappa"), pairs)


def backup(
    file: Annotated[Path | None, Argument(help="Default: annotator-backup-DATE.zip")] = None,
    output: Annotated[
        Path | None, Option("--output", "-o", metavar="FILE", help="The file, as export and report take it.")
    ] = None,
    folder: Folder = None,
) -> None:
    """Write the whole project to one file, while people go on working."""
    target = file or output or Path(f"annotator-backup-{date.today()}.zip")
    project_at(folder).backup(target)
    warn(f"Wrote {target}. It is not encrypted.")


def restore(file: Path, folder: Folder = None) -> None:
    """Bring back a backup, into a new project folder."""
    project = project_at(folder)
    project.restore(file)
    warn(f"Restored into {project.path}.")


def purge(
    question: Annotated[str | None, Option(metavar="ID")] = None,
    document: Annotated[str | None, Option(metavar="ID")] = None,
    run: Annotated[str | None, Option(metavar="NAME")] = None,
    person: Annotated[str | None, Option(metavar="NAME", help="Their labels stay, without the name.")] = None,
    before: Annotated[
        str | None, Option(metavar="DATE", help="Everything older, such as 2026-01-31.")
    ] = None,
    yes: Annotated[bool, Option("--yes", help="Do not ask.")] = False,
    folder: Folder = None,
) -> None:
    """Remove something from every file of the project, for good."""
    project = project_at(folder)

    def purged(is_sure: bool) -> dict[str, Any]:
        return project.purge(
            question=question, document=document, run=run, person=person, before=before, confirm=is_sure
        )

    counts = purged(False)
    if copies := counts.pop("matched_by_text"):
        say("These do not name the document, but copy its text:")
        rows = ((c["place"], c["doc_id"] or "", c["chunk_id"] or "", c["starts_with"]) for c in copies)
        say_table(("place", "document", "chunk", "starts with"), rows)
        say()
    if ids := counts.pop("repeated_in"):
        say("Answers, points or notes repeat its words, and stay. To remove them, purge these questions:")
        say(", ".join(ids))
        say()
    say_table(("this will go", "count"), ((name.replace("_", " "), n) for name, n in counts.items() if n))
    _ask(yes, "Purge it? This cannot be undone.", "Nothing was purged.")
    purged(True)
    warn("Purged. Backups and exports that you made earlier still hold it.")


def _ask(is_answered: bool, question: str, refusal: str) -> None:
    if not (is_answered or (sys.stdin.isatty() and confirm(question, err=True))):
        warn(f"{refusal} To go ahead without being asked, add --yes.")
        raise Exit(2)


def access(
    document: Annotated[str | None, Option(metavar="ID")] = None,
    question: Annotated[str | None, Option(metavar="ID")] = None,
    groups: Annotated[
        list[str] | None, Option("--group", metavar="GROUP", help="A group that may read it.")
    ] = None,
    everyone: Annotated[bool, Option("--everyone", help="Lift its restriction.")] = False,
    yes: Annotated[bool, Option("--yes", help="Do not ask.")] = False,
    folder: Folder = None,
) -> None:
    """Show who may read a document or a question, or change that."""
    if groups and everyone:
        raise AnnotatorError("Give either --group or --everyone.")
    change = partial(project_at(folder).set_access, groups or [], document=document, question=question)
    found = change(dry_run=True)
    needed = [" or ".join(sorted(groups_of(restriction_of(each)))) for each in found["before"]]
    say(f"Open to: {', and also '.join(needed) or 'everyone'}. Questions concerned: {found['questions']}.")
    if groups or everyone:
        _ask(yes, f"Open it to {' or '.join(groups or ['everyone'])}?", "Nothing was changed.")
        warn(f"Changed. Of those questions, restricted now: {change()['restricted']}.")

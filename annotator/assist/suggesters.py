"""The suggesters behind one interface. Each loads its libraries only when it is chosen."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from annotator.model.suggestions import OFFERED, Case, Guess, Judge, Subject
from annotator.text.hashes import digest
lazy from annotator.assist import lexical
lazy from annotator.assist.llm import judging
lazy from annotator.assist.llm.endpoint import Endpoint
lazy from annotator.assist.llm.rubric import VERSION
lazy from annotator.assist.llm.usage import Usage, estimate_tokens
lazy from annotator.assist.nli import Entailment

Guesses = dict[Subject, Guess]
CALLS_AT_ONCE = 4


class Job(NamedTuple):
    run: Callable[[], Guesses]
    tokens: int = 0


class Member(NamedTuple):
    """One model, or one set of rules."""

    source: str
    # By kind.
    versions: dict[str, str]
    jobs: Callable[[Case, Sequence[Subject]], list[Job]]


@dataclass
class Suggester:
    source: str
    members: list[Member]
    workers: int = 1
    # For a panel of judges: how their guesses become one, and the tokens and calls used so far.
    combine: Callable[[Sequence[Guess]], Guess] | None = None
    usage: Callable[[], dict[str, int]] = dict

    def version(self, kind: str) -> str:
        first, *others = (member.versions[kind] for member in self.members)
        return digest(*sorted([first, *others]))[:12] if self.combine else first


@contextmanager
def suggester(
    source: str, model: str | None, judges: Sequence[Judge], rubric: Mapping[str, str]
) -> Iterator[Suggester]:
    with ExitStack() as stack:
        yield _panel(judges, rubric, stack) if source == "llm" else _local(source, model)


def _local(source: str, model: str | None) -> Suggester:
    guesses: Callable[[Case, Sequence[Subject]], Guesses]
    if source == "nli":
        entailment = Entailment(model)
        version, guesses = entailment.version, entailment.guesses
    else:
        version, guesses = lexical.VERSION, lexical.guesses
    versions = dict.fromkeys(OFFERED[source], version)
    return Suggester(source, [Member(source, versions, lambda *given: [Job(partial(guesses, *given))])])


def _panel(judges: Sequence[Judge], rubric: Mapping[str, str], stack: ExitStack) -> Suggester:
    usage = Usage()

    def member(judge: Judge) -> Member:
        endpoint = stack.enter_context(closing(Endpoint(judge, usage)))

        def jobs(case: Case, wanted: Sequence[Subject]) -> list[Job]:
            return [
                Job(partial(judging.judge, endpoint, case, request), estimate_tokens(request.messages))
                for request in judging.requests_for(case, wanted, rubric)
            ]

        versions = {kind: digest(str(VERSION), judge.model, rubric[kind])[:12] for kind in OFFERED["llm"]}
        return Member(judge.source, versions, jobs)

    members = [*map(member, judges)]
    return Suggester("llm", members, CALLS_AT_ONCE * len(judges), judging.averaged, usage.as_dict)

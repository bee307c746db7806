"""One suggester's way through a page of items: what is cached, what must be asked, and what came of it."""

from collections import Counter
from collections.abc import Iterator, Sequence

from annotator.assist.suggesters import Guesses, Job, Member, Suggester
from annotator.model.suggestions import Guess, Suggestion, stored_spans
from annotator.review.cases import Work


class Page:
    def __init__(self, suggester: Suggester, work: Sequence[Work], stored: Sequence[Suggestion]) -> None:
        self._suggester, self._work = suggester, work
        self._known = {(each.source, each.version, each.key): each for each in stored}
        self._unsaved: list[Suggestion] = []
        self.counts: Counter[str] = Counter()
        self.jobs: list[tuple[Work, Member, Job]] = []
        asked: set[tuple[str, str]] = set()
        for each in work:
            for member in suggester.members:
                fresh = {key: subject for subject, key in each.subjects if (member.source, key) not in asked}
                asked.update((member.source, key) for key in fresh)
                wanted = [
                    subject
                    for key, subject in fresh.items()
                    if (member.source, member.versions[subject.kind], key) not in self._known
                ]
                self.counts.update(cached=len(fresh) - len(wanted), asked=len(wanted))
                if wanted:
                    self.jobs += [(each, member, job) for job in member.jobs(each.case, wanted)]

    def take(self, place: int, guesses: Guesses) -> None:
        """The result of one of `jobs`."""
        work, member, _ = self.jobs[place]
        keys = dict(work.subjects)
        for subject, guess in guesses.items():
            self._add(work, member.source, member.versions[subject.kind], keys[subject], guess)
        self.counts["new"] += len(guesses)

    def _add(self, work: Work, source: str, version: str, key: str, guess: Guess) -> None:
        spans = stored_spans(guess.evidence, work.case.chunks)
        made = Suggestion(source, version, work.id, work.question_key, key, guess.value, guess.score, spans)
        self._known[source, version, key] = made
        self._unsaved.append(made)

    def conclusions(self) -> Iterator[tuple[Work, Guesses]]:
        """A panel has a guess only once every one of its judges has."""
        suggester = self._suggester
        for work in self._work:
            guesses: Guesses = {}
            for subject, key in work.subjects:
                found = [
                    self._known.get((m.source, m.versions[subject.kind], key)) for m in suggester.members
                ]
                if None in found:
                    continue
                own = [each.guess(work.case.chunks) for each in found if each]
                guesses[subject] = suggester.combine(own) if suggester.combine else own[0]
                version = suggester.version(subject.kind)
                if (suggester.source, version, key) not in self._known:
                    self._add(work, suggester.source, version, key, guesses[subject])
            yield work, guesses

    def unsaved(self) -> list[Suggestion]:
        found, self._unsaved = self._unsaved, []
        return found

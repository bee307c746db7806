"""An operation is a function that needs a project's files. It runs here, or in the server that has them open."""

import inspect
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import wraps
from pathlib import Path
from typing import Any, Concatenate, Literal, NamedTuple, Protocol, cast

from annotator.model.messages import AnnotatorError
from annotator.model.people import Role
from annotator.project.files import storage_faults
from annotator.project.forwarding import forward
from annotator.project.handle import ProjectHandle
from annotator.store.commits import one_commit
from annotator.store.people import record, recorded_first
from annotator.store.restrictions import hiding

type OnProject[**P, R] = Callable[Concatenate[ProjectHandle, P], R]
# "reads" may still store derived scores. "creates" writes, and starts a project in a folder that has none.
type Effect = Literal["reads", "writes", "creates"]


class AuditEntry(NamedTuple):
    action: str
    # The arguments whose values the log shows. None of them may hold a question or a document.
    arguments: Sequence[str]
    # The operation writes to labels.duckdb alone, so all that it writes can share one commit with this entry.
    same_commit: bool = False


class Operation(NamedTuple):
    call: Callable[..., Any]
    effect: Effect
    roles: Sequence[Role]


# By name, for the server to run for other processes.
OPERATIONS: dict[str, Operation] = {}


class _Decorator(Protocol):
    def __call__[**P, R](self, function: OnProject[P, R], /) -> OnProject[P, R]: ...


def operation(effect: Effect, *, roles: Sequence[Role] = (), audit: AuditEntry | None = None) -> _Decorator:
    """Owners may run every operation, and `roles` says who else may. Its result must be plain JSON."""

    def declare[**P, R](function: OnProject[P, R], /) -> OnProject[P, R]:
        @wraps(function)
        def call(project: ProjectHandle, /, *args: P.args, **kwargs: P.kwargs) -> R:
            with storage_faults():
                if project.files.lock.is_inside:  # Called by another operation, whose checks cover this one.
                    return function(project, *args, **kwargs)
                if address := project.files.acquire(create=effect == "creates"):
                    return cast("R", forward(address, function.__name__, _by_name(function, args, kwargs)))
                try:
                    return run_here(project, *args, **kwargs)
                finally:
                    project.files.release()

        def run_here(project: ProjectHandle, /, *args: P.args, **kwargs: P.kwargs) -> R:
            if project.actor and project.actor.role not in ("owner", *roles):
                raise AnnotatorError("Your role does not allow this.")
            with project.files.in_use(project.db):
                while True:
                    with hiding(project.db, hidden := project.hidden):
                        result = run_audited(project, *args, **kwargs)
                    # An import may have brought restricted text meanwhile, and the result may hold it.
                    if effect != "reads" or project.hidden == hidden:
                        return result

        def run_audited(project: ProjectHandle, /, *args: P.args, **kwargs: P.kwargs) -> R:
            if not audit or kwargs.get("dry_run"):
                return function(project, *args, **kwargs)
            with _audited(project, audit, _by_name(function, args, kwargs)):
                return function(project, *args, **kwargs)

        OPERATIONS[function.__name__] = Operation(call, effect, roles)
        return call

    return declare


@contextmanager
def _audited(project: ProjectHandle, audit: AuditEntry, given: dict[str, Any]) -> Iterator[None]:
    detail = " ".join(_short(given[name]) for name in audit.arguments if given[name])
    if audit.same_commit:
        with one_commit(project.db):
            yield
            record(project.db, project.actor_name, audit.action, detail)
    else:
        with recorded_first(project.db, project.actor_name, audit.action, detail):
            yield


def _by_name(function: Callable[..., Any], args: tuple[Any, ...], kwargs: dict[str, Any]) -> dict[str, Any]:
    """The arguments after the project, with the defaults."""
    (bound := inspect.signature(function).bind(None, *args, **kwargs)).apply_defaults()
    return dict(list(bound.arguments.items())[1:])


def _short(value: Any) -> str:
    if isinstance(value, list | tuple):
        return ", ".join(map(_short, value[:20]))
    return str(getattr(value, "name", None) or Path(str(value)).name)

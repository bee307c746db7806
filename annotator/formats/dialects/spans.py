"""Spans from Phoenix exports and OTLP JSON, in one shape, with flat attribute names."""

from collections.abc import Iterator
from datetime import datetime
from typing import Any

from annotator.formats import cells, limits
from annotator.formats.dialects.dialect import member, objects
from annotator.formats.rows import Fields, Row, Table

_NESTED = ("documents", "_documents", "_messages")


def spans_in(table: Table) -> Iterator[Row]:
    for row in table.rows():
        if limits.nests_too_deep(row.fields):
            raise limits.too_deep().at(row.place)
        if "resourceSpans" in row.fields:
            yield from _otlp(row)
        else:
            yield _phoenix(row)


def _phoenix(row: Row) -> Row:
    flat = dict(_flattened(row.fields, ""))
    attributes = {name.removeprefix("attributes."): value for name, value in flat.items()}
    fields = {
        "trace": flat.get("context.trace_id") or flat.get("trace_id"),
        "span": flat.get("context.span_id") or flat.get("span_id"),
        "parent": flat.get("parent_id"),
        "kind": flat.get("span_kind") or attributes.get("openinference.span.kind"),
        "start": _milliseconds(flat.get("start_time")),
        "end": _milliseconds(flat.get("end_time")),
        "error": flat.get("status_code") == "ERROR" and (flat.get("status_message") or "ERROR"),
    }
    return Row(row.place, {**fields, "attributes": attributes})


def _flattened(value: Any, path: str) -> Iterator[tuple[str, Any]]:
    if isinstance(value, str) and (path.endswith(_NESTED) or path in ("attributes", "context")):
        value = cells.literal(value, lenient=True)
    if isinstance(value, dict | list) and not path.endswith((".metadata", "put.value")):
        if "embedding" not in path:
            for name, inner in value.items() if isinstance(value, dict) else enumerate(value):
                yield from _flattened(inner, f"{path}.{name}".lstrip("."))
    elif value is not None:
        yield path, value


def _milliseconds(time: Any) -> float | None:
    try:
        if isinstance(time, str) and not time.isdecimal():
            return datetime.fromisoformat(time).timestamp() * 1000
        return float(time) / 1e6 if float(time) > 1e17 else float(time)
    except TypeError, ValueError, OverflowError:
        return None


def _otlp(row: Row) -> Iterator[Row]:
    for resource in objects(row, "resourceSpans"):
        for scope in objects(row, "scopeSpans", resource):
            for span in objects(row, "spans", scope):
                attributes = {
                    str(attribute.get("key")): next(
                        iter(member(row, "value", dict, attribute).values()), None
                    )
                    for attribute in objects(row, "attributes", span)
                }
                status, times = (
                    member(row, "status", dict, span),
                    [span.get(f"{n}TimeUnixNano") for n in ("start", "end")],
                )
                start, end = (
                    int(str(time)) / 1e6 if str(time).isdecimal() and len(str(time)) < 30 else None
                    for time in times
                )
                fields: Fields = {
                    "trace": str(span.get("traceId")).lower(),
                    "span": str(span.get("spanId")).lower(),
                    "parent": str(span.get("parentSpanId") or "").lower(),
                    "kind": attributes.get("openinference.span.kind"),
                    "error": status.get("code") in (2, "STATUS_CODE_ERROR")
                    and (status.get("message") or "ERROR"),
                }
                yield Row(row.place, {**fields, "start": start, "end": end, "attributes": attributes})

"""From a file or a dict, and the data frames that stand in for its sources, to a job."""

import json
import os
import tempfile
from collections.abc import Mapping
from typing import Any, Protocol, runtime_checkable

from . import _native
from ._table import Path
from ._waiting import interruptibly

Job = Path | Mapping[str, Any]


@runtime_checkable
class ArrowStream(Protocol):
    def __arrow_c_stream__(self) -> object: ...


def _plain(value: Any) -> object:
    """For what JSON has no form of."""
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if hasattr(value, "tolist"):
        return value.tolist()
    raise TypeError(f"a job holds text, numbers, lists and dicts, not {value!r:.60}")


def rows_of(name: str, data: Any) -> _native.Rows:
    library = type(data).__module__.partition(".")[0]
    if library == "pandas" and any(level is not None for level in data.index.names):
        import pyarrow

        # Else one of evenly spaced integers would be left out.
        data = pyarrow.Table.from_pandas(data, preserve_index=True)
    if not isinstance(data, ArrowStream):
        advice = "; call its collect()" if hasattr(data, "collect") else ""
        raise TypeError(
            f"source {name!r} is a {type(data).__name__}, not a data frame or an Arrow stream{advice}"
        )
    for column, kind in getattr(data, "schema", {}).items() if library == "polars" else ():
        if str(kind) in ("Object", "Int128", "UInt128"):
            raise TypeError(
                f"column {column!r} of source {name!r} is {kind}, which Arrow lacks; cast or drop it"
            )
    stream = data.__arrow_c_stream__()
    is_in_memory = library in ("pandas", "polars") or hasattr(type(data), "nbytes")
    if is_in_memory:
        return interruptibly(lambda stop: _native.import_stream(stream, None, stop))
    # A query may be large, and a reader can be read only once.
    with tempfile.TemporaryDirectory(prefix="edgemill-") as folder:
        return interruptibly(lambda stop: _native.import_stream(stream, os.path.join(folder, "rows"), stop))


def separate_frames(job: Job, sources: Mapping[str, object] | None) -> tuple[str | None, dict[str, object]]:
    """The text of a job that is a dict, and the data frames."""
    frames: dict[str, object] = dict(sources or {})
    if not isinstance(job, Mapping):
        return None, frames
    # The job's reader wants a path, which the rows then replace.
    described = {name: {"path": name} for name in frames} | dict(job.get("sources", {}))
    for name, source in described.items():
        paths = source if isinstance(source, list) else [source]
        is_path = all(isinstance(path, str | os.PathLike) for path in paths)
        keys = source if is_path or isinstance(source, Mapping) else {"data": source}
        if isinstance(keys, Mapping) and ("data" in keys or name in frames):
            frames.setdefault(name, keys.get("data"))
            described[name] = {key: value for key, value in keys.items() if key != "data"} | {"path": name}
    return json.dumps({**job, "sources": described}, ensure_ascii=False, default=_plain), frames


def as_texts(variables: Mapping[str, object] | None) -> dict[str, str]:
    return {name: str(value) for name, value in (variables or {}).items()}


def parse(job: Job, text: str | None, variables: Mapping[str, object] | None) -> _native.Job:
    values = as_texts(variables)
    return (
        _native.parse_job(text or "", "", values)
        if isinstance(job, Mapping)
        else _native.read_job(job, values)
    )


def make_job(
    job: Job, sources: Mapping[str, ArrowStream] | None, variables: Mapping[str, object] | None
) -> _native.Job:
    text, frames = separate_frames(job, sources)
    made = parse(job, text, variables)
    for name, data in frames.items():
        made.give_rows(name, rows_of(name, data))
    return made


def redirect(job: _native.Job, into: Path | None) -> None:
    if into is not None:
        job.into = os.fspath(into) if "://" in os.fspath(into) else os.path.abspath(into)

"""A Spark DataFrame as a source. Spark writes it as Parquet, once, so a retried task sees the same rows."""

import contextlib
import fcntl
import hashlib
import os
import shutil
from collections.abc import Iterator
from typing import Any

from ._errors import IoError, Problem, UsageError
from ._table import Path

_TIMES = "spark.sql.parquet.outputTimestampType"


def is_spark_frame(data: object) -> bool:
    return any(kind.__module__.startswith("pyspark.sql.") for kind in type(data).__mro__)


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def _fingerprint(frame: Any) -> str:
    """Of its columns and its rows, in any order and however they are partitioned."""
    from pyspark.sql import functions

    names = sorted(frame.columns)
    plain = frame.toDF(*(f"c{names.index(name)}" for name in frame.columns))
    cells = []
    for field in sorted(plain.schema, key=lambda field: field.name):
        column = plain[field.name]
        # Spark hashes no map, and passes over a null.
        is_nested = "<" in field.dataType.simpleString()
        cells += [column.isNull(), functions.to_json(column) if is_nested else column]
    rows, total = plain.agg(
        functions.count("*"), functions.sum(functions.xxhash64(*cells).cast("decimal(20,0)"))
    ).first()
    return f"{rows}-{_digest(f'{names} {total}')}"


def _write(frame: Any, url: str) -> None:
    settings = frame.sparkSession.conf
    earlier = settings.get(_TIMES)
    # The default cannot be read past the year 2262.
    settings.set(_TIMES, "TIMESTAMP_MICROS")
    try:
        frame.write.mode("overwrite").parquet(url)
    finally:
        settings.set(_TIMES, earlier)


def _stage(frame: Any, home: str) -> str:
    written = os.path.join(home, "written")
    _write(frame, f"file://{written}")
    name = _fingerprint(frame.sparkSession.read.parquet(f"file://{written}"))
    folder = os.path.join(home, name)
    # After a failure the same rows must come in the same order, since a server's keys for edges follow it.
    if not os.path.exists(folder):
        parts = [part for part in os.listdir(written) if part.startswith("part-")]
        for number, part in enumerate(sorted(parts, key=lambda part: (int(part.split("-")[1]), part))):
            os.rename(os.path.join(written, part), os.path.join(written, f"{number:06}.parquet"))
        os.rename(written, folder)
    for other in set(os.listdir(home)) - {name, "lock"}:
        shutil.rmtree(os.path.join(home, other))
    return folder


@contextlib.contextmanager
def staged(frame: Any, source: str, graph: Path) -> Iterator[str]:
    """A folder of its rows, inside the graph's, and named by them. It stays if the load began and failed."""
    graph = os.path.abspath(graph)
    is_new, home = not os.path.exists(graph), os.path.join(graph, f".frame-{_digest(source)}")
    os.makedirs(home, exist_ok=True)
    with open(os.path.join(home, "lock"), "w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            what = "another load is writing to this graph, which admits one writer at a time"
            raise IoError(Problem(f"{graph}: {what}", what, graph)) from None
        try:
            yield _stage(frame, home)
        except UsageError:
            if is_new:
                shutil.rmtree(home)
                with contextlib.suppress(OSError):
                    os.rmdir(graph)
            raise
    shutil.rmtree(home)

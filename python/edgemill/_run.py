import json
import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, cast

from . import _native
from ._graph import Graph
from ._job import ArrowStream, Job, make_job
from ._native import Context
from ._table import Path, Table
from ._waiting import interruptibly

Id = str | int | tuple[str | int, ...]


class Program:
    """A vertex program, for prototypes: it runs on one thread. Override the hooks that you need."""

    def init(self, context: Context) -> None:
        """Called in iteration 1, for each vertex or for those in `start`."""

    def compute(self, context: Context, messages: list[Any]) -> None:
        """Called from iteration 2, for each vertex that was sent messages or kept active."""

    def finish(self, context: Context) -> None:
        """Called at the end, for each vertex that ran."""
        context.respond(context.value)

    def aggregate(self, a: Any, b: Any) -> Any:
        """Folds what vertices give to `Context.aggregate`."""
        return a + b


def _id_text(id_: Id) -> str:
    return json.dumps(id_, ensure_ascii=False) if isinstance(id_, tuple) else str(id_)


def _native_graph(graph: Graph | Path) -> _native.Graph:
    return (graph if isinstance(graph, Graph) else Graph(graph))._graph


def run(
    algorithm: Path | Program,
    graph: Graph | Path,
    *,
    start: Id | Iterable[Id] | None = None,
    to: Id | None = None,
    edges: str | Sequence[str] = (),
    undirected: bool = False,
    where: str | None = None,
    weight: str | None = None,
    time: str | None = None,
    span: str | None = None,
    iterations: int | None = None,
    hops: int | None = None,
    damping: float | None = None,
    top: int | None = None,
    limit: int | None = None,
    parameters: Mapping[str, object] | None = None,
    threads: int = 0,
) -> Table:
    """Runs a built-in algorithm, a compiled traversal or a Program, as `edgemill run --from start` does."""
    if isinstance(algorithm, type):
        raise TypeError(f"give an instance, as in {algorithm.__name__}()")
    options = _native.RunOptions()
    is_one = isinstance(start, str | tuple) or not isinstance(start, Iterable)
    options.start = (
        [] if start is None else [_id_text(id_) for id_ in cast(Iterable[Id], [start] if is_one else start)]
    )
    options.to = None if to is None else _id_text(to)
    options.edges = [edges] if isinstance(edges, str) else list(edges)
    options.parameters = {name: str(value) for name, value in (parameters or {}).items()}
    options.undirected, options.where, options.weight, options.time = undirected, where, weight, time
    options.span, options.iterations, options.hops, options.damping = span, iterations, hops, damping
    options.top, options.limit, options.threads = top, limit, threads
    opened = _native_graph(graph)
    if isinstance(algorithm, Program):
        return Table(interruptibly(lambda stop: _native.run_program(algorithm, opened, options, stop)))
    return Table(interruptibly(lambda stop: _native.run(os.fspath(algorithm), opened, options, stop)))


def sql(
    query: str,
    graph: Graph | Path | None = None,
    *,
    job: Job | None = None,
    sources: Mapping[str, ArrowStream] | None = None,
    variables: Mapping[str, object] | None = None,
    catalog: Path = "",
) -> Table:
    """Runs statements as `edgemill sql` does, and gives the rows of the last. `sources` are as for load()."""
    opened = None if graph is None else _native_graph(graph)
    made = make_job(job or {}, sources, variables) if job or sources else None
    return Table(*interruptibly(lambda stop: _native.sql(query, opened, made, catalog, stop)))

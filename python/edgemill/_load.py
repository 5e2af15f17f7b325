import json
import operator
import sys
import time
import warnings
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from . import _native
from ._errors import RejectedRowsWarning
from ._graph import Graph
from ._job import ArrowStream, Job, make_job, redirect
from ._table import Path
from ._waiting import Task


@dataclass(frozen=True)
class Counts:
    """read = loaded + rejected + skipped, in rows. The others count vertices and edges."""

    read: int
    loaded: int
    rejected: int
    skipped: int
    created: int
    updated: int
    deleted: int


@dataclass(frozen=True)
class Report(Counts):
    """What a load, or one of its versions, did. For a server, `graph` has only the rejects."""

    version: int
    changed: bool
    seconds: float
    notes: list[str]
    mappings: dict[str, Counts] = field(repr=False)
    _graph: Graph | None = field(repr=False, compare=False)

    @property
    def graph(self) -> Graph:
        if self._graph is None:
            raise LookupError("the load was stopped before its first version")
        return self._graph


def _report(text: str, open_graph: Callable[[int], Graph]) -> Report:
    fields = json.loads(text)
    fields["mappings"] = {name: Counts(**counts) for name, counts in fields["mappings"].items()}
    return Report(**fields, _graph=open_graph(fields["version"]) if fields["version"] > 0 else None)


class _ProgressLine:
    """One line on standard error, drawn over and over. A quick load shows none."""

    def __init__(self) -> None:
        self.due = time.monotonic() + 0.3
        self.width = 0

    def __call__(self, progress: _native.Progress) -> None:
        if time.monotonic() < self.due:
            return
        share = f"{min(progress.bytes / progress.total_bytes, 1):4.0%}  " if progress.total_bytes else ""
        rejected = f", {progress.rejected:,} rejected" if progress.rejected else ""
        doing = "indexing" if progress.indexing else "reading"
        self.draw(f"{share}{progress.rows:,} rows{rejected}  {doing} {progress.mapping!r:.40}")

    def draw(self, text: str) -> None:
        if text or self.width:
            print(f"\r{text:{self.width}}", end="" if text else "\r", file=sys.stderr, flush=True)
        self.width = len(text)


def load(
    job: Job,
    *,
    sources: Mapping[str, ArrowStream] | None = None,
    into: Path | None = None,
    variables: Mapping[str, object] | None = None,
    reload: bool = False,
    retry_rejects: bool = False,
    allow_deletes: bool = False,
    follow: bool = False,
    threads: int = 0,
    memory: int | None = None,
    state: Path = "",
    on_version: Callable[[Report], object] | None = None,
    progress: Callable[[_native.Progress], object] | bool | None = None,
) -> Report:
    """Runs a job, from a file or a dict, as `edgemill load` does.

    `sources` gives data frames or Arrow streams in place of the job's sources of those names. `memory` is in
    bytes. `on_version` is called for each window, once it is committed. By default, progress is shown on a
    terminal or in a notebook.
    """
    made = make_job(job, sources, variables)
    redirect(made, into)
    options = load_options(threads, memory)
    options.reload, options.retry_rejects, options.allow_deletes = reload, retry_rejects, allow_deletes
    options.follow, options.state = follow, state
    return run_load(Task(), made, options, on_version, progress)


def load_options(threads: int, memory: int | None) -> _native.LoadOptions:
    options = _native.LoadOptions()
    options.threads = threads
    options.memory = options.memory if memory is None else operator.index(memory)
    return options


def run_load(
    task: Task,
    made: _native.Job,
    options: _native.LoadOptions,
    on_version: Callable[[Report], object] | None,
    progress: Callable[[_native.Progress], object] | bool | None,
) -> Report:
    line = _ProgressLine()
    if progress is None:
        progress = (sys.stderr is not None and sys.stderr.isatty()) or "ipykernel" in sys.modules
    show = task.relay(line if progress is True else progress) if progress else None

    def tell(text: str, graph: _native.Graph) -> None:
        line.draw("")
        if on_version:
            on_version(_report(text, lambda _: Graph._of(graph)))

    try:
        text, folder = task.wait_for(
            lambda stop: _native.load(made, options, show, task.relay(tell) if on_version else None, stop)
        )
    finally:
        line.draw("")
    report = _report(text, lambda version: Graph(folder, version))
    if report.rejected:
        message = f"{report.rejected:,} of {report.read:,} rows were rejected; .graph.rejects() has them"
        warnings.warn(message, RejectedRowsWarning, stacklevel=3)
    return report

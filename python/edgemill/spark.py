"""Loads on Apache Spark; docs/clusters.md is the guide."""

import contextlib
import os
import pathlib
import re
from collections.abc import Callable, Mapping
from typing import Any

from . import _native
from ._job import Job, as_texts, parse, redirect, rows_of, separate_frames
from ._load import Report, load_options, run_load
from ._spark_frames import is_spark_frame, staged
from ._spark_tasks import Recipe, run_tasks
from ._table import Path
from ._waiting import Task

__all__ = ["load"]


def load(
    spark: Any,
    job: Job,
    *,
    sources: Mapping[str, object] | None = None,
    into: Path | None = None,
    variables: Mapping[str, object] | None = None,
    reload: bool = False,
    retry_rejects: bool = False,
    allow_deletes: bool = False,
    memory: int | None = None,
    state: Path = "",
    on_version: Callable[[Report], object] | None = None,
) -> Report:
    """Runs a job as `edgemill.load` does, on the executors of a SparkSession.

    A source may be a Spark DataFrame. `memory` is for each task. Every executor needs this package, and must
    see the input and the graph's folder at the paths that the driver does.
    """
    text, frames = separate_frames(job, sources)
    made = parse(job, text, variables)
    redirect(made, into)
    if not isinstance(job, Mapping):
        text = pathlib.Path(job).read_text(encoding="utf-8-sig", errors="replace")
    options = load_options(0, memory)
    options.reload, options.retry_rejects, options.allow_deletes = reload, retry_rejects, allow_deletes
    options.state = state

    # Executors have their own environment, and the job must mean the same there.
    named = {name: os.environ[name] for name in re.findall(r"\$\{(\w+)", text or "") if name in os.environ}
    recipe = Recipe(
        text=text or "",
        folder=os.path.abspath(made.folder),
        into=made.into,
        variables=named | as_texts(variables),
        memory=options.memory,
    )
    context, task = spark.sparkContext, Task()

    def schedule(title: str, common: bytes, each: list[bytes], receivers: int) -> list[bytes] | str:
        # On the caller's thread, whose job group and Ctrl-C are the ones that Spark heeds.
        answers: list[list[bytes] | str] = []
        task.relay(lambda: answers.append(run_tasks(context, recipe, title, common, each, receivers)))()
        return answers[0] if answers else "it was interrupted"

    setting = context.getConf().get
    slots = context.defaultParallelism // int(setting("spark.task.cpus", "1"))
    _native.Cluster(slots, setting("spark.speculation", "").lower() == "true", schedule).serve(options)
    with contextlib.ExitStack() as stack:
        for name, data in frames.items():
            if is_spark_frame(data):
                recipe.frames[name] = stack.enter_context(staged(data, name, made.state_folder(options)))
                made.give_files(name, recipe.frames[name])
            else:
                made.give_rows(name, rows_of(name, data))
        return run_load(task, made, options, on_version, False)

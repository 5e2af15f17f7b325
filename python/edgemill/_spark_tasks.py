"""The engine's tasks as Spark's. They hold only bytes, and Spark may run each as often as it likes."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from . import _native
from ._load import load_options


@dataclass
class Recipe:
    """What an executor makes the driver's job from."""

    text: str
    folder: str
    into: str
    variables: dict[str, str] = field(repr=False)
    memory: int
    frames: dict[str, str] = field(default_factory=dict)
    release: str = field(default_factory=_native.version)

    def job(self) -> _native.Job:
        job = _native.parse_job(self.text, os.path.join(self.folder, "job"), self.variables)
        job.into = self.into
        for name, folder in self.frames.items():
            job.give_files(name, folder)
        return job

    def options(self) -> _native.LoadOptions:
        from pyspark import TaskContext

        if self.release != _native.version():
            raise RuntimeError(f"the driver has edgemill {self.release}, and an executor {_native.version()}")
        return load_options(int(TaskContext.get().cpus()), self.memory)


def _cause(report: str) -> str:
    """The executor's own exception, out of the stack traces of two languages."""
    raised = re.findall(r"^[\w.]+Error: (.*)", report, re.MULTILINE)
    aborted = re.findall(r"SparkException: (.*)", report)
    return (raised or aborted or [report.strip().partition("\n")[0]])[0]


def run_tasks(
    context: Any, recipe: Recipe, title: str, common: bytes, each: list[bytes], receivers: int
) -> list[bytes] | str:
    """The results, or why Spark gave up."""
    from py4j.protocol import Py4JJavaError

    def work(task: bytes) -> list[bytes]:
        options = recipe.options()
        return _native.run_task(recipe.job(), common, task, options)

    def send(task: bytes) -> list[tuple[int, bytes]]:
        return [(receiver, batch) for receiver, batch in enumerate(work(task)) if batch]

    def receive(receiver: int, sent: Iterator[tuple[int, bytes]]) -> list[bytes]:
        batches = (batch for _, batch in sent)
        return [_native.run_receiver(common, receiver, lambda: next(batches, None), recipe.options())]

    earlier = context.getLocalProperty("spark.job.description")
    context.setJobDescription(f"edgemill: {title}")
    try:
        tasks = context.parallelize(each, len(each))
        if not receivers:
            return tasks.flatMap(work).collect()
        return tasks.flatMap(send).partitionBy(receivers, int).mapPartitionsWithIndex(receive).collect()
    except Py4JJavaError as error:
        return _cause(str(error))
    finally:
        context.setLocalProperty("spark.job.description", earlier)

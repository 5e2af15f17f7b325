"""Native work runs on a thread of its own, since only a thread that runs Python sees Ctrl-C."""

import atexit
import contextlib
import os
import threading
from collections.abc import Callable
from queue import Empty, SimpleQueue
from typing import Any, TypeVar

from ._native import Stop

T = TypeVar("T")
_Call = tuple[Callable[[], object], threading.Event]
_running: dict[threading.Thread, "Task"] = {}


os.register_at_fork(after_in_child=_running.clear)


@atexit.register
def _stop_all() -> None:
    """Work that a daemon thread began must not call Python while that shuts down."""
    for thread, task in list(_running.items()):
        task.abandon(SystemExit())
        thread.join()


class Task:
    def __init__(self) -> None:
        self.stop = Stop()
        self._calls: SimpleQueue[_Call | None] = SimpleQueue()
        self._failure: BaseException | None = None

    def relay(self, function: Callable[..., object]) -> Callable[..., None]:
        """A callback for the work, which has `function` called on the waiting thread."""

        def call(*arguments: Any) -> None:
            done = threading.Event()
            self._calls.put((lambda: function(*arguments), done))
            while not done.wait(0.1) and self._failure is None:
                continue

        return call

    def abandon(self, error: BaseException) -> None:
        self._failure = error
        self.stop.request()

    def _next_call(self) -> _Call | None:
        # Once Polars is imported, a signal no longer ends a wait that has no time limit.
        while True:
            with contextlib.suppress(Empty):
                return self._calls.get(timeout=0.1)

    def wait_for(self, work: Callable[[Stop], T]) -> T:
        """Ctrl-C or a callback's exception stops the work, and is raised once it has ended."""
        results: list[T] = []

        def run() -> None:
            try:
                results.append(work(self.stop))
            except BaseException as error:
                self._failure = self._failure or error
            del _running[thread]
            self._calls.put(None)

        thread = threading.Thread(target=run, name="edgemill")
        _running[thread] = self
        thread.start()
        try:
            while call := self._next_call():
                call[0]()
                call[1].set()
        except BaseException as error:
            self.abandon(error)
        while thread.is_alive():
            thread.join(0.1)
        if self._failure is not None:
            raise self._failure
        return results[0]


def interruptibly(work: Callable[[Stop], T]) -> T:
    return Task().wait_for(work)

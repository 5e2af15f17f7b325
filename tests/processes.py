"""The processes that a test has started, at any depth."""

from contextlib import suppress
from pathlib import Path


def read(pid, name):
    """Empty if the process has ended."""
    with suppress(OSError):
        return Path(f"/proc/{pid}/{name}").read_text(errors="replace")
    return ""


def descendants(pid):
    threads = []
    with suppress(OSError):
        threads = [task.name for task in Path(f"/proc/{pid}/task").iterdir()]
    children = [int(child) for thread in threads for child in read(pid, f"task/{thread}/children").split()]
    return [process for child in children for process in (child, *descendants(child))]

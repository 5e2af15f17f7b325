import re
from dataclasses import dataclass, replace
from typing import Any


@dataclass(frozen=True)
class Problem:
    """One thing that is wrong. What is not known is empty or 0; `line` and `column` count from 1."""

    message: str
    what: str
    file: str = ""
    line: int = 0
    column: int = 0
    column_name: str = ""
    text: str = ""
    outcome: str = ""
    fix: str = ""


_FLAG = re.compile(
    r"(?<= )--(set \S+=VALUE|from|to|edges|weight|time|span|hops|iterations|damping|top|limit|into|state"
    r"|undirected|reload|retry-rejects|allow-deletes|follow)\b"
)
has_flags = False  # whether this process is itself a command
_SWITCHES = ("undirected", "reload", "retry_rejects", "allow_deletes", "follow")


def _keyword(flag: re.Match[str]) -> str:
    name = (
        "variables"
        if flag[1].startswith("set")
        else "start"
        if flag[1] == "from"
        else flag[1].replace("-", "_")
    )
    return f"{name}=True" if name in _SWITCHES else f"{name}="


def reworded(*fields: Any) -> Problem:
    """The engine's problem, with keywords in place of the command line's flags."""
    problem = Problem(*fields)
    if has_flags:
        return problem
    what, fix = _FLAG.sub(_keyword, problem.what), _FLAG.sub(_keyword, f" {problem.fix}")[1:]
    return replace(
        problem,
        message=problem.message.replace(problem.what, what).replace(problem.fix, fix),
        what=what,
        fix=fix,
    )


class Error(Exception):
    """`file`, `line` and `column` are those of the first of its `problems`."""

    __module__ = "edgemill"

    def __init__(self, *problems: Problem) -> None:
        super().__init__(*problems)
        self.problems = problems
        self.file, self.line, self.column = problems[0].file, problems[0].line, problems[0].column

    def __str__(self) -> str:
        return "\n".join(problem.message for problem in self.problems)


class UsageError(Error):
    """The job or the arguments are wrong. Nothing was written."""

    __module__ = "edgemill"


class DataError(Error):
    """Input or stored data cannot be understood."""

    __module__ = "edgemill"


class IoError(Error):
    """A read or a write failed."""

    __module__ = "edgemill"


class RejectedRowsWarning(UserWarning):
    """A load is done, but has set some rows aside."""

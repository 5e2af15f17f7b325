"""Loads files, databases and data frames into a property graph, and answers questions on it."""

from . import _native, spark
from ._errors import DataError, Error, IoError, Problem, RejectedRowsWarning, UsageError
from ._graph import Graph, history
from ._load import Counts, Report, load
from ._native import Context, Edge, Progress, Vertex
from ._run import Program, run, sql
from ._table import Table

__version__ = _native.version()
__all__ = [
    "Context",
    "Counts",
    "DataError",
    "Edge",
    "Error",
    "Graph",
    "IoError",
    "Problem",
    "Program",
    "Progress",
    "RejectedRowsWarning",
    "Report",
    "Table",
    "UsageError",
    "Vertex",
    "history",
    "load",
    "run",
    "spark",
    "sql",
]

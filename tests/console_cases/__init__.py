"""Importing a subject lists its cases."""

from . import browser, graphs, guards, jobs
from .support import SUITE

__all__ = ["SUITE", "browser", "graphs", "guards", "jobs"]

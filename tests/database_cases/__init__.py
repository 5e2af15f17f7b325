"""Importing a subject lists its cases."""

from . import datax, drafts, reading, values, writing
from .support import TESTS

__all__ = ["TESTS", "datax", "drafts", "reading", "values", "writing"]

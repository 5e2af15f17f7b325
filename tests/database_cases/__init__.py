"""Importing a subject lists its cases."""

from . import datax, drafts, reading, values, writing
from .support import SUITE

__all__ = ["SUITE", "datax", "drafts", "reading", "values", "writing"]

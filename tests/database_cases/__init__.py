"""Importing a subject lists its cases."""

from . import datax, drafts, reading, records, values, writing
from .support import SUITE

__all__ = ["SUITE", "datax", "drafts", "reading", "records", "values", "writing"]

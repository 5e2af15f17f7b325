"""Importing a subject lists its cases."""

from . import faults, loader, neo4j_only, reading, released, writing
from .support import SUITE

__all__ = ["SUITE", "faults", "loader", "neo4j_only", "reading", "released", "writing"]

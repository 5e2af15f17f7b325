"""Importing a subject lists its cases."""

from . import clients, decoders, faults, loads, pushdown, sample
from .support import SUITE

__all__ = ["SUITE", "clients", "decoders", "faults", "loads", "pushdown", "sample"]

import itertools
import os
from collections.abc import Iterator, Sequence
from typing import Any

from . import _native
from ._waiting import interruptibly

Path = str | os.PathLike[str]


class Table:
    """Rows that can be read any number of times: as an Arrow stream, or by iterating, as dicts."""

    def __init__(self, rows: _native.Rows, notes: Sequence[str] = ()) -> None:
        self._rows = rows
        self.notes = list(notes)

    @property
    def columns(self) -> list[str]:
        return self._rows.names()

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return self._rows.export()

    def __iter__(self) -> Iterator[dict[str, Any]]:
        names = self.columns
        for batch in self._rows:
            for cells in zip(*batch, strict=True):
                yield dict(zip(names, cells, strict=True))

    def __repr__(self) -> str:
        rows = list(itertools.islice(self, 6))
        lines = [
            f"edgemill.Table of {', '.join(self.columns)}",
            *(f"  {tuple(row.values())!r:.200}" for row in rows[:5]),
        ]
        return "\n".join(lines + ["  ..."] * (len(rows) > 5))

    def to_arrow(self) -> Any:
        import pyarrow

        return pyarrow.table(self)

    def to_pandas(self) -> Any:
        """Integers that have nulls among them stay exact, as objects."""
        return self.to_arrow().to_pandas(integer_object_nulls=True)

    def to_polars(self) -> Any:
        import polars

        return polars.DataFrame(self)

    def write(self, file: Path, format: str = "") -> int:
        """As `-o FILE --format FORMAT`. It returns the number of rows."""
        return interruptibly(lambda stop: self._rows.write(file, format, stop))

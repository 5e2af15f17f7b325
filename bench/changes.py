"""Writes the changing inputs of follow.py and mirror.py from a payments folder."""

import sys
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv as csv
from make_payments import UNQUOTED


def write_windows(folder: Path, rows: int) -> None:
    """A new transfer joins the ends of two old ones, so hubs stay hubs. A deletion names an old pair."""
    transfers = csv.read_csv(folder / "transfers.csv")
    rng = np.random.default_rng(2)
    picks = [transfers.take(rng.integers(0, len(transfers), rows)) for _ in range(3)]
    inserts = picks[0].set_column(1, "dst", picks[1]["dst"])
    csv.write_csv(inserts, folder / "all_inserts.csv", UNQUOTED)
    csv.write_csv(picks[2].select(["src", "dst"]), folder / "all_deletes.csv", UNQUOTED)


def write_changed(folder: Path) -> None:
    """Changes 1% of each file's rows. Of those transfers, a third each are altered, removed and added."""
    rng = np.random.default_rng(3)
    for name, column in (("accounts", "balance"), ("transfers", "amount")):
        table = csv.read_csv(folder / f"{name}.csv")
        draw = rng.random(len(table)) * (100 if name == "accounts" else 300)
        altered = pc.if_else(pa.array(draw < 1), pc.add(table[column], 1000), table[column])
        table = table.set_column(table.schema.get_field_index(column), column, altered)
        if name == "transfers":
            removed, added = (draw >= 1) & (draw < 2), (draw >= 2) & (draw < 3)
            reversed_rows = table.filter(added).rename_columns(["dst", "src", "amount", "at"])
            table = pa.concat_tables([table.filter(~removed), reversed_rows.select(table.column_names)])
        csv.write_csv(table, folder / f"changed_{name}.csv", UNQUOTED)


if __name__ == "__main__":
    if sys.argv[1] == "windows":
        write_windows(Path(sys.argv[2]), int(sys.argv[3]))
    else:
        write_changed(Path(sys.argv[2]))

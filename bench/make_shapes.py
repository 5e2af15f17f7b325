"""Writes graphs that have the payments input's columns and about its number of edges, and other shapes."""

from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv as csv
from make_payments import UNQUOTED, prefixed, write_accounts

Ends = tuple[int, np.ndarray, np.ndarray]


def uniform(rng: np.random.Generator, scale: int) -> Ends:
    return 1 << scale, rng.integers(0, 1 << scale, 16 << scale), rng.integers(0, 1 << scale, 16 << scale)


def grid(rng: np.random.Generator, scale: int) -> Ends:
    """Two-way streets between the crossings of a square, with one in ten missing."""
    side = int(2 ** (scale / 2 + 1))
    crossings = np.arange(side * side).reshape(side, side)
    near = np.concatenate([crossings[:, :-1].ravel(), crossings[:-1].ravel()])
    far = np.concatenate([crossings[:, 1:].ravel(), crossings[1:].ravel()])
    kept = np.flatnonzero(rng.random(len(near)) >= 0.1)
    kept = kept[np.argsort(near[kept], kind="stable")]
    streets = np.stack([near[kept], far[kept]], axis=1)
    return side * side, streets.ravel(), streets[:, ::-1].ravel()


SHAPES = {"uniform": uniform, "grid": grid}


def write_shape(folder: Path, scale: int, shape: str) -> None:
    rng = np.random.default_rng(1)
    count, src, dst = SHAPES[shape](rng, scale)
    write_accounts(folder / "accounts.csv", rng, prefixed("AC", rng.choice(10**10, count, replace=False)))
    # In the file's order, since places that are near each other are listed near each other.
    ids = csv.read_csv(folder / "accounts.csv")["id"].combine_chunks()
    columns = {
        "src": ids.take(src),
        "dst": ids.take(dst),
        "amount": rng.integers(1, 10**5, len(src)) / 100,
        "at": pa.array(1_700_000_000 + np.arange(len(src)), pa.timestamp("s")),
    }
    csv.write_csv(pa.table(columns), folder / "transfers.csv", UNQUOTED)

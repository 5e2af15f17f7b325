"""A graph that a release loaded from a data frame knows those rows again. Its files must never change."""

import shutil
from pathlib import Path

import pyarrow as pa

STORE = Path(__file__).parents[1] / "released/frame-1"
# The release loaded the first two.
ROWS = pa.table(
    {
        "a": ["Oslo", "Oslo", "Voss"],
        "b": ["Voss", "Voss", "Bergen"],
        "km": [360, None, 102],
        "toll": [1.5, 0.0, None],
        "open": [True, False, True],
        "since": pa.array([1, 20000, 3], pa.date32()),
        "seen": pa.array([1, 2**50, 3], pa.timestamp("us", "UTC")),
        "stops": [["Geilo", "Finse"], [], None],
    }
)


def test_only_the_new_rows_of_a_frame_are_loaded(load_roads):
    shutil.copytree(STORE, "g")
    assert load_roads(ROWS.slice(0, 2)).loaded == 0
    report = load_roads(ROWS)
    assert [row["km"] for row in report.graph.edges("road")] == [360, None, 102]

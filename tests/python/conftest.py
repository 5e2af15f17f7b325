import random

import edgemill
import pyarrow as pa
import pytest


@pytest.fixture(autouse=True)
def in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def load_roads():
    """Loads rows of a, b and km as edges. Keywords are the mapping's, but for `source` and `options`."""

    def load(data, source=None, options=None, **keys):
        ends = {"from": {"label": "town", "id": "a"}, "to": {"label": "town", "id": "b"}}
        job = {
            "into": "g",
            "sources": {"roads": {"data": data, **(source or {})}},
            "edges": [{"label": "road", "source": "roads", **ends, **keys}],
        }
        return edgemill.load(job, **(options or {}))

    return load


@pytest.fixture
def roads():
    dice = random.Random(10)
    return pa.Table.from_pylist(
        [
            {"a": f"t{dice.randrange(60)}", "b": f"t{dice.randrange(60)}", "km": dice.randrange(1, 99)}
            for _ in range(150)
        ]
    )

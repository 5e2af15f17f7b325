"""Data frames and Arrow streams as a job's sources."""

import datetime
import pickle
import uuid
from decimal import Decimal
from pathlib import Path

import duckdb
import edgemill
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

FORMS = {
    "table": lambda table: table,
    "reader": lambda table: table.to_reader(7),
    "slice": lambda table: pa.concat_tables([table, table]).combine_chunks().slice(len(table)),
    "pandas": lambda table: table.to_pandas(),
    "indexed": lambda table: table.to_pandas().set_axis([f"row{i}" for i in range(len(table))]),
    "categories": lambda table: table.to_pandas().astype({"a": "category"}),
    "polars": pl.from_arrow,
    "duckdb": lambda table: duckdb.connect().from_arrow(table),
}


def rows_of(report):
    return [{"a": row["_from"], "b": row["_to"], "km": row["km"]} for row in report.graph.edges("road")]


@pytest.mark.parametrize("form", FORMS)
def test_every_library_gives_the_same_graph(load_roads, roads, form):
    report = load_roads(FORMS[form](roads))
    assert (rows_of(report), report.graph.edges("road").columns) == (
        roads.to_pylist(),
        ["_from", "_to", "km"],
    )
    assert not load_roads(roads).changed


@pytest.mark.parametrize("kind", [pa.large_string(), pa.string_view()])
def test_every_layout_of_text(kind):
    texts = ["cut", None, "", "twelve bytes", "thirteen byte", None, "Tromsø " * 9, "é"]
    rows = pa.table({"id": range(len(texts)), "text": pa.array(texts, kind)})[1:]
    graph = edgemill.load(
        {"into": "g", "vertices": [{"label": "v", "source": "s", "id": "id"}]}, sources={"s": rows}
    ).graph
    assert [row["text"] for row in graph.vertices("v")] == texts[1:]


def test_a_stream_serves_several_mappings(roads):
    mappings = [{"label": end, "source": "roads", "id": end} for end in "ab"]
    report = edgemill.load({"into": "g", "vertices": mappings}, sources={"roads": roads.to_reader(7)})
    assert report.graph.info()["vertices"] == {end: len(roads[end].unique()) for end in "ab"}


def test_only_new_rows_are_appended(load_roads, roads):
    loaded = [
        load_roads(part) for part in (roads[:50], roads[:50], roads[:80], roads[80:], roads[:50], roads[:0])
    ]
    assert [report.loaded for report in loaded] == [50, 0, 30, 70, 0, 0]
    assert rows_of(loaded[-1]) == roads.to_pylist()


def test_rows_are_known_by_their_names_and_values(load_roads):
    first = pd.DataFrame({"a": [1, 2], "b": [2, 3], "km": [5, 6], "toll": [Decimal("1.5"), Decimal(2)]})
    grown = pd.concat([first, pd.DataFrame({"a": [9], "b": [8], "toll": [Decimal("122.25")]})])
    frames = [
        first,
        first[["toll", "km", "b", "a"]].astype({"km": "int32"}),
        grown,
        first.rename(columns={"a": "b", "b": "a"}),
    ]
    declared = {"km": "int64", "toll": "decimal(9,2)"}
    assert [load_roads(frame, properties=declared).loaded for frame in frames] == [2, 0, 1, 2]


def test_a_stopped_load_goes_on_with_a_grown_frame(load_roads, roads):
    with pytest.raises(ZeroDivisionError):
        load_roads(roads[:50], {"window": {"rows": 20}}, {"on_version": lambda _: 1 / 0})
    report = load_roads(roads)
    assert rows_of(pickle.loads(pickle.dumps(report))) == roads.to_pylist()


def test_a_named_index_is_a_column(load_roads):
    frame = pd.DataFrame({"km": [10, 20, 30], "a": ["x"] * 3, "b": ["y"] * 3})
    assert rows_of(load_roads(frame.set_index("km"))) == frame.to_dict("records")


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (pd.DataFrame({"km": [pd.Timedelta(days=1)]}), '"km" holds spans'),
        (pd.DataFrame({"km": [pd.Period("2024-01")]}), '"km" holds spans'),
        (pl.DataFrame({"km": [object()]}), "'km' of source 'roads' is Object"),
        (pl.LazyFrame({"km": [1]}), "collect"),
    ],
)
def test_what_cannot_be_loaded_is_named(load_roads, data, cause):
    with pytest.raises((TypeError, edgemill.UsageError), match=cause):
        load_roads(data)


def test_keyed_rows_can_go_back_to_earlier_values(load_roads):
    for km in 1, 2, 1:
        assert rows_of(load_roads(pa.table({"a": ["x"], "b": ["y"], "km": [km]}), key=[]))[0]["km"] == km


def test_a_mirror_follows_the_frame(load_roads, roads):
    load_roads(roads, mode="mirror")
    report = load_roads(roads[10:], mode="mirror")
    assert (report.deleted, report.created, len(rows_of(report))) == (10, 0, 140)


def test_a_callback_sees_each_window_and_a_stopped_load_goes_on(load_roads, roads):
    seen = []

    def watch(report):
        seen.append((report.version, report.loaded, len(rows_of(report))))
        if report.version == 2:
            raise ZeroDivisionError

    with pytest.raises(ZeroDivisionError):
        load_roads(roads, {"window": {"rows": 40}}, {"on_version": watch})
    report = load_roads(roads, {"window": {"rows": 40}}, {"on_version": watch})
    assert seen == [(1, 40, 40), (2, 40, 80), (3, 40, 120), (4, 30, 150)]
    assert rows_of(report) == roads.to_pylist()
    assert edgemill.Graph("g", 2).info()["edges"] == {"road": 80}
    assert [row["version"] for row in edgemill.history("g")] == [1, 2, 3, 4]


def test_a_bad_value_is_rejected_and_can_be_retried(load_roads):
    frame = pd.DataFrame({"a": ["x", "y"], "b": ["y", "x"], "km": ["1", "n/a"]})
    with pytest.warns(edgemill.RejectedRowsWarning, match="1 of 2 rows"):
        report = load_roads(frame, properties={"km": "int32"})
    (reject,) = report.graph.rejects()
    assert (reject["path"], reject["line"], reject["column"]) == ("roads", 2, "km")
    report = load_roads(frame, {"null_values": ["n/a"]}, {"retry_rejects": True}, properties={"km": "int32"})
    assert [row["km"] for row in rows_of(report)] == [1, None]


def test_values_come_back_as_they_went_in():
    row = {
        "_id": (2**62 + 1, "é"),
        "flag": True,
        "real": 0.1,
        "money": Decimal("12.30"),
        "day": datetime.date(2024, 2, 29),
        "at": datetime.datetime(2024, 3, 1, 10, 0, 0, 120000, tzinfo=datetime.timezone.utc),
        "blob": b"\xff\0",
        "uuid": uuid.UUID(int=5),
        "list": [1, None],
        "record": {"x": "a"},
        "nothing": None,
    }
    columns = {name: [value] for name, value in row.items() if name != "_id"} | {
        "p": [row["_id"][0]],
        "q": ["é"],
    }
    mapping = {"label": "v", "source": "s", "id": ["p", "q"]}
    graph = edgemill.load({"into": "g", "sources": {"s": pa.table(columns)}, "vertices": [mapping]}).graph
    assert list(graph.vertices("v")) == [row]
    assert len(graph.vertices("v").to_pandas()) == len(graph.vertices("v").to_polars()) == 1

    class Read(edgemill.Program):
        def init(self, context):
            seen.update(
                {name: context.vertex.get(name) for name in row if name != "_id"}, _id=context.vertex.id
            )

    seen = {}
    edgemill.run(Read(), graph, start=row["_id"])
    assert seen == row


def test_a_frame_replaces_a_source_of_a_job_file(roads):
    Path("job.yaml").write_text(
        "into: ${NAME}\nsources: {roads: roads.csv}\nvertices: [{label: town, source: roads, id: a}]"
    )
    assert edgemill.load("job.yaml", sources={"roads": roads}, variables={"NAME": "g"}).loaded == 150
    with pytest.raises(edgemill.UsageError, match='did you mean "roads"'):
        edgemill.load("job.yaml", sources={"road": roads})
    with pytest.raises(TypeError, match="not a data frame"):
        edgemill.load("job.yaml", sources={"roads": [1]})


def test_a_stream_that_fails_loads_nothing(load_roads, roads):
    def batches():
        yield from roads.to_batches()
        raise OSError("the query broke")

    with pytest.raises(edgemill.Error, match="the query broke"):
        load_roads(pa.RecordBatchReader.from_batches(roads.schema, batches()))
    assert not Path("g").exists()


def test_errors_say_where():
    Path("towns.csv").write_text("name,people\nOslo,7\nVoss,few\n")
    job = "into: g\nsources: {towns: towns.csv}\nmax_rejects: 0\nvertices:\n"
    job += "  - {label: t, source: towns, id: ID}"
    Path("job.yaml").write_text(job.replace("ID", "nam"))
    with pytest.raises(edgemill.UsageError) as caught:
        edgemill.load("job.yaml")
    assert (caught.value.file, caught.value.line, caught.value.problems[0].fix) == (
        "job.yaml",
        5,
        'did you mean "name"?',
    )
    Path("job.yaml").write_text(job.replace("ID", "name, properties: {people: int32}"))
    with pytest.raises(edgemill.DataError) as caught:
        edgemill.load(Path("job.yaml"))
    error = pickle.loads(pickle.dumps(caught.value))
    assert (error.file, error.line, error.column, str(error)) == ("towns.csv", 3, 2, str(caught.value))
    with pytest.raises(edgemill.UsageError, match='^a vertex mapping needs "id"') as caught:
        edgemill.load(
            {"into": "g", "sources": {"t": Path("towns.csv")}, "vertices": [{"label": "t", "source": "t"}]}
        )
    assert caught.value.line == 0

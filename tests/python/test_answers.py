"""Tables, algorithms and programs, against NetworkX and DuckDB."""

from collections import Counter
from pathlib import Path

import duckdb
import edgemill
import networkx as nx
import pyarrow as pa
import pytest


@pytest.fixture
def graph(load_roads, roads):
    return load_roads(roads).graph


@pytest.fixture
def oracle(roads):
    return nx.MultiDiGraph(
        [(row["a"], row["b"], {"km": row["km"], "_label": "road"}) for row in roads.to_pylist()]
    )


def values(table):
    return {row["_id"]: row["value"] for row in table if row["value"] is not None}


def test_algorithms_and_networkx_agree(graph, oracle):
    nx.set_node_attributes(oracle, "town", "_label")
    assert nx.utils.graphs_equal(graph.to_networkx(), oracle)
    assert values(edgemill.run("sssp", graph, start="t1", weight="km")) == nx.shortest_path_length(
        oracle, "t1", weight="km"
    )
    assert values(edgemill.run("bfs", "g", start="town:t1", undirected=True)) == nx.shortest_path_length(
        oracle.to_undirected(), "t1"
    )
    with pytest.raises(edgemill.UsageError, match='did you mean "road"'):
        graph.edges("roads")
    with pytest.raises(edgemill.UsageError, match="bfs needs start="):
        edgemill.run("bfs", graph)


def test_a_program_in_python(graph, oracle):
    class Nearest(edgemill.Program):
        def init(self, context):
            self.compute(context, [0])

        def compute(self, context, messages):
            if context.value is None or min(messages) < context.value:
                context.value = min(messages)
                for road in context.edges():
                    context.send(road.other, context.value + road.get("km"))

    distances = nx.shortest_path_length(oracle, "t1", weight="km")
    assert values(edgemill.run(Nearest(), graph, start="t1")) == distances
    assert edgemill.run(Nearest(), graph, start="t1", top=1).to_arrow()["value"] == pa.chunked_array(
        [[max(distances.values())]]
    )

    class Share(edgemill.Program):
        def init(self, context):
            context.aggregate(len(context.edges("both", "road")))
            context.send_to_neighbours(None)

        def compute(self, context, messages):
            context.value = len(messages) / context.aggregated

    assert values(edgemill.run(Share(), graph)) == {
        town: count / 300 for town, count in oracle.in_degree if count
    }


def test_a_program_fails_with_its_own_exception(graph):
    class Keep(edgemill.Program):
        def init(self, context):
            self.context, self.vertex = context, context.vertex
            raise KeyError(context.vertex.id)

    program = Keep()
    with pytest.raises(KeyError, match="t7"):
        edgemill.run(program, graph, start="t7")
    assert repr(program.vertex) == "town:t7"
    with pytest.raises(RuntimeError, match="only in the call"):
        program.context.edges()


def test_sql_joins_a_graph_and_a_frame(graph, roads):
    names = pa.table({"town": ["t1", "t2"], "name": ["Oslo", "Voss"]})
    ours = edgemill.sql(
        "SELECT name, sum(km) AS km FROM road JOIN names ON town = _from GROUP BY 1 ORDER BY 1",
        graph,
        sources={"names": names},
    )
    theirs = duckdb.sql("SELECT name, sum(km) FROM roads JOIN names ON town = a GROUP BY 1 ORDER BY 1")
    assert duckdb.from_arrow(ours).fetchall() == theirs.fetchall()
    assert ours.write("out.csv") == 2 and Path("out.csv").read_text().startswith("name,km\nOslo,")


def test_ids_of_mixed_types():
    rows = pa.table({"n": [7], "s": ["7"]})
    ends = {"from": {"label": "n", "id": "n"}, "to": {"label": "s", "id": "s"}}
    job = {
        "into": "g",
        "edges": [{"label": "e", "source": "r", **ends}],
        "traversals": [{"name": "parts", "algorithm": "wcc"}],
    }
    graph = edgemill.load(job, sources={"r": rows}).graph
    assert [row["_id"] for row in graph.result("parts")] == [7, "7"]
    assert (
        list(graph.changes("parts").to_pandas()["_id"])
        == graph.result("parts").to_polars()["_id"].to_list()
        == ["7", "7"]
    )
    assert list(graph.to_networkx().edges()) == [(("n", 7), ("s", "7"))]


def test_properties_are_views_of_the_stored_files(load_roads):
    count = 300_000
    report = load_roads(pa.table({"a": [1] * count, "b": range(count), "km": range(count)}))
    table = report.graph.edges("road").to_arrow()
    del report
    mapped = [
        range(*(int(address, 16) for address in line.split()[0].split("-")))
        for line in Path("/proc/self/maps").read_text().splitlines()
        if "/g/segments/" in line
    ]
    shared = Counter(
        any(chunk.buffers()[1].address in each for each in mapped) for chunk in table["km"].chunks
    )
    assert list(shared) == [True]
    assert table["km"].to_pylist() == list(range(count))

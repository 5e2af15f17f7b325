import json
import os
from typing import Any

from . import _native
from ._table import Path, Table


class Graph:
    """One version of a stored graph, by default the latest. Later loads do not change it."""

    def __init__(self, folder: Path, version: int | None = None) -> None:
        self._graph = _native.Graph(folder if "://" in str(folder) else os.path.abspath(folder), version)
        self._folder = self._graph.folder()

    @classmethod
    def _of(cls, graph: _native.Graph) -> "Graph":
        made = cls.__new__(cls)
        made._graph, made._folder = graph, graph.folder()
        return made

    def __reduce__(self) -> tuple[Any, ...]:
        return Graph, (self._folder, self.version)

    def __repr__(self) -> str:
        return "edgemill.Graph at version {version}: vertices {vertices}, edges {edges}".format_map(
            self.info()
        )

    @property
    def version(self) -> int:
        return int(self.info()["version"])

    def info(self) -> dict[str, Any]:
        """As `edgemill info --json`."""
        return dict(json.loads(self._graph.info()))

    def vertices(self, label: str) -> Table:
        return Table(self._graph.vertices(label))

    def edges(self, label: str) -> Table:
        return Table(self._graph.edges(label))

    def rejects(self) -> Table:
        return Table(self._graph.rejects())

    def result(self, traversal: str) -> Table:
        """A standing traversal's answer."""
        return Table(self._graph.result(traversal))

    def changes(self, traversal: str) -> Table:
        """The rows of that answer that this version added, changed or retracted."""
        return Table(self._graph.changes(traversal))

    def to_networkx(self) -> Any:
        """A MultiDiGraph whose attributes are the properties and `_label`.

        A node is its id or, if the graph has several vertex labels, the pair of its label and id.
        """
        import networkx

        schema = self.info()["schema"]
        has_one_label = len(schema["vertices"]) == 1

        def node(label: str, id_: Any) -> Any:
            return id_ if has_one_label else (label, id_)

        graph = networkx.MultiDiGraph()
        for label in schema["vertices"]:
            graph.add_nodes_from(
                (node(label, row.pop("_id")), row | {"_label": label}) for row in self.vertices(label)
            )
        for label, described in schema["edges"].items():
            for start, end in described["ends"]:
                graph.add_edges_from(
                    (node(start, row.pop("_from")), node(end, row.pop("_to")), row | {"_label": label})
                    for row in Table(self._graph.edges_between(label, start, end))
                )
        return graph


def history(folder: Path) -> Table:
    """A row for each version that is kept, as `edgemill history`."""
    return Table(_native.history(folder))

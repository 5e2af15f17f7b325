import json
import os
from pathlib import Path

import jsonschema
from console_server import Console
from suite import Suite

SUITE = Suite()
API = json.loads((Path(os.environ["BUILD"]) / "page/openapi.json").read_text())
unused_routes = {f"{method.upper()} {path}" for path, methods in API["paths"].items() for method in methods}

JOB = """\
# Towns and roads.
into: job.graph
sources:
  towns: {path: towns.csv}  # from the atlas
  roads: {path: roads.csv}
vertices:
  - label: town
    source: towns
    id: name
edges:
  - label: road
    source: roads
    from: {label: town, id: from}
    to: {label: town, id: to}
    properties: {km: int32}
"""


class CheckedConsole(Console):
    """Every answer must be as the API's description says. `heard` has them all."""

    heard = ""

    def __init__(self, program, *words):
        super().__init__(program.folder, program.environment, *words)

    def call(self, route, status=200, **fields):
        answer = super().call(route, status, **fields)
        method, path = route.split()
        described = API["paths"][path][method.lower()]["responses"]["200"]
        (content,) = (described if status == 200 else API["components"]["responses"]["Failure"])[
            "content"
        ].values()
        jsonschema.validate(answer, content["schema"] | {"components": API["components"]})
        unused_routes.discard(route)
        self.heard += json.dumps(answer)
        return answer

    def check(self, text, path="job.yaml"):
        return self.call("POST /api/job/check", path=path, text=text)

    def outline(self, text, status=200):
        return self.call("POST /api/job/outline", status, path="job.yaml", text=text)

    def load(self, **options):
        self.call("POST /api/runs", job="job.yaml", **options)
        return self.finish()


def write_roads(program):
    program.write("towns.csv", "name,people\nOslo,700000\nBergen,290000\nVoss,\n")
    program.write("roads.csv", "from,to,km\nOslo,Bergen,463\nBergen,Voss,n/a\nVoss,Oslo,360\n=Alta,Oslo,1\n")
    program.write("job.yaml", JOB)


def records(table):
    return [
        dict(zip((column["name"] for column in table["columns"]), row, strict=True)) for row in table["rows"]
    ]


def said(answer):
    return "\n".join(f"{problem['line']}: {problem['what']}" for problem in answer["problems"])

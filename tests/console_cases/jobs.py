"""Editing, checking and running jobs."""

import csv
import io
import json
import re

from loopback import wait_until
from program import expect
from run_case import PROJECT

from .support import JOB, SUITE, CheckedConsole, records, said, write_roads


@SUITE.on("api")
def a_job_is_edited_and_checked(_, program):
    write_roads(program)
    (program.folder / "job.yaml").chmod(0o600)
    with CheckedConsole(program) as console:
        listed = console.call("GET /api/workspace")
        expect((listed["jobs"], listed["graphs"]), ([{"path": "job.yaml", "graph": "job.graph"}], []))
        opened = console.call("GET /api/job", path="job.yaml")
        expect(opened["text"], JOB)

        edited = JOB.replace(
            "    id: name\n", "    id: name\n    rules: |\n      record.big = record.peple > 500000;\n"
        )
        checked = console.check(edited)
        expect(
            [(each["line"], each["mark"], each["fix"]) for each in checked["problems"]],
            [(11, "peple", 'did you mean "people"?')],
        )
        expect(
            [(each["name"], each["line"], each["ends"]) for each in console.outline(edited)["mappings"]],
            [("town:towns", 7, ["town"]), ("road:roads", 13, ["town", "town"])],
        )
        before = console.call("POST /api/job/sample", path="job.yaml", text=edited, source="roads")
        expect(before["rows"][1], ["Bergen", "Voss", "n/a"])
        assert "not valid YAML" in said(console.outline("sources: [", 400))

        edited = edited.replace("peple", "people")
        towns, roads = console.check(edited)["previews"]
        expect(
            towns["table"]["rows"],
            [["Oslo", "700000", "true"], ["Bergen", "290000", "false"], ["Voss", None, None]],
        )
        expect([each["line"] for each in roads["rejects"]], [3])
        expect(sorted(each.name for each in program.folder.iterdir()), ["job.yaml", "roads.csv", "towns.csv"])

        console.call("PUT /api/job", path="job.yaml", text=edited, revision=opened["revision"])
        console.call("PUT /api/job", 409, path="job.yaml", text=JOB, revision=opened["revision"])
        console.call("PUT /api/job", 409, path="job.yaml", text=JOB)
        expect((program.folder / "job.yaml").read_text(), edited)
        expect((program.folder / "job.yaml").stat().st_mode & 0o777, 0o600)


@SUITE.on("api")
def a_draft_is_that_of_init(_, program):
    write_roads(program)
    program.load(status=3)
    with CheckedConsole(program) as console:
        for name, sources in {"files": ["towns.csv", "roads.csv"], "scanned": ["job.graph"]}.items():
            console.call("POST /api/job/draft", path=f"{name}.yaml", sources=sources)
            drafted = (program.folder / f"{name}.yaml").read_text()
            program.run("init", *sources, "-o", f"{name}.yaml", "--force")
            expect(drafted, (program.folder / f"{name}.yaml").read_text())
            expect(said(console.check(drafted, f"{name}.yaml")), "")
        console.call("POST /api/job/draft", 409, path="job.yaml", sources=["towns.csv"])


@SUITE.on("api")
def rejects_are_filtered_downloaded_and_retried(_, program):
    write_roads(program)
    with CheckedConsole(program) as console:
        run = console.load()
        expect((run["state"], run["version"]), ("done", 1))
        expect(
            [(each["read"], each["loaded"], each["rejected"]) for each in run["mappings"]],
            [(3, 3, 0), (4, 2, 2)],
        )
        page = console.call("GET /api/graph/rejects", graph="job.graph", offset=1)
        expect((page["total"], page["mappings"]), (2, {"road:roads": 2}))
        expect([row["text"] for row in records(page["table"])], ["=Alta,Oslo,1"])
        expect(console.call("GET /api/graph/rejects", graph="job.graph", q="INT32 voss")["total"], 1)
        expect(console.call("GET /api/graph/rejects", graph="job.graph", mapping="town:towns")["total"], 0)
        for words, texts in {"alta": ["'=Alta,Oslo,1"], "nowhere": []}.items():
            download = console.call("GET /api/graph/rejects.csv", graph="job.graph", q=words)
            expect([row["text"] for row in csv.DictReader(io.StringIO(download))], texts)

        program.write("job.yaml", JOB.replace("roads.csv}", "roads.csv, null_values: [n/a]}"))
        assert "--reload" in console.load()["problems"][0]["fix"]
        expect(console.load(retry_rejects=True)["version"], 2)
        expect(console.call("GET /api/graph/rejects", graph="job.graph")["total"], 1)
        expect([run["state"] for run in console.call("GET /api/runs")["runs"]], ["done", "failed", "done"])
        versions = records(console.call("GET /api/graph/versions", graph="job.graph"))
        expect([(row["version"], row["edges"]) for row in versions], [("1", "2"), ("2", "3")])


@SUITE.on("api")
def a_load_shows_progress_and_is_cancelled(_, program):
    write_roads(program)
    program.load(status=3)
    with (program.folder / "roads.csv").open("a") as roads:
        roads.write("Oslo,Voss,360\n" * 100_000)
    program.write("job.yaml", JOB + "max_rate: {rows: 1000}\n")
    with CheckedConsole(program) as console:
        started = console.call("POST /api/runs", job="job.yaml")
        wait_until(lambda: console.last_run()["mappings"][1]["read"] > 0)
        expect(console.last_run()["mappings"][1]["state"], "reading")
        console.call("POST /api/runs", 409, job="job.yaml")
        expect(console.call("GET /api/graph", graph="job.graph")["edges"], {"road": 2})
        console.call("POST /api/runs/cancel", id=started["id"])
        expect(console.finish()["state"], "cancelled")
        # Ctrl-C cancels this one.
        console.call("POST /api/runs", job="job.yaml")
    expect(program.info()["version"], 1)


@SUITE.on("api")
def a_followed_source_gives_versions_until_it_is_stopped(_, program):
    write_roads(program)
    with CheckedConsole(program) as console:
        started = console.call("POST /api/runs", job="job.yaml", follow=True)
        wait_until(lambda: console.last_run()["version"] == 1)
        with (program.folder / "roads.csv").open("a") as roads:
            roads.write("Oslo,Voss,360\n")
        wait_until(lambda: console.last_run()["version"] == 2)
        console.call("POST /api/runs/cancel", id=started["id"])
        run = console.finish()
        expect((run["state"], run["mappings"][1]["loaded"]), ("done", 3))


@SUITE.on("api")
def a_graph_is_listed_once_it_has_a_version(_, program):
    write_roads(program)
    program.write("job.yaml", JOB + "max_rejects: 0\n")
    with CheckedConsole(program) as console:
        expect((console.load()["state"], console.call("GET /api/workspace")["graphs"]), ("failed", []))
        program.write("job.yaml", JOB)
        expect(
            (console.load()["state"], console.call("GET /api/workspace")["graphs"]), ("done", ["job.graph"])
        )


@SUITE.on("api")
def every_tool_has_an_example_that_is_true(_, program):
    tools = [
        row
        for rows in json.loads((PROJECT / "console/src/designer/tools.json").read_text()).values()
        for row in rows
    ]
    valued = [row for row in tools if len(row) == 3]
    program.write("one.csv", "id,price,first name,at,due\n1,2,Ann,2024-03-01 11:30:15,2024-03-02 11:30:15\n")
    scripts = [";".join(f"record.v{i} = {row[1]}" for i, row in enumerate(valued))]
    scripts += [row[1] for row in tools if row not in valued]
    mappings = [
        {"label": f"v{i}", "source": "one", "id": "id", "rules": script} for i, script in enumerate(scripts)
    ]
    program.write("job.yaml", {"into": "job.graph", "sources": {"one": "one.csv"}, "vertices": mappings})
    program.load()
    given = program.vertices("v0")["1"]
    for i, (_, example, value) in enumerate(valued):
        expect((example, given[f"v{i}"]), (example, json.loads(value)))

    documented = {
        f"{namespace}.{name}"
        for namespace, cell in re.findall(
            r"^\| `(su|nu|du|re|digest)`.*? \| (.*)", (PROJECT / "docs/rules.md").read_text(), re.M
        )
        for names in re.findall("`(.*?)`", cell)
        for name in re.sub(r"\(.*?\)", "", names).split()
    }
    expect(
        {row[1].partition("(")[0] for row in tools if re.match(r"(su|nu|du|re|digest)\.", row[1])}, documented
    )

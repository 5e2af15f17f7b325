"""Who is let in, how far paths reach, and what is never shown."""

import json
import re
import sqlite3

from databases import BRANDS, PASSWORD
from program import expect

from .support import API, JOB, SUITE, CheckedConsole, said, write_roads


@SUITE.on("api")
def only_the_token_from_this_site_gets_in(_, program):
    write_roads(program)
    with CheckedConsole(program) as console:
        for path, methods in API["paths"].items():
            for method in methods:
                expect(console.send(method.upper(), path, Authorization="Bearer " + "0" * 32)[0], 401)
        own = f"127.0.0.1:{console.port}"
        for headers, status in [
            ({"Origin": f"http://{own}"}, 200),
            ({"Host": "localhost:9000"}, 200),
            ({"Host": "example.org"}, 403),
            ({"Host": f"localhost.example.org:{console.port}"}, 403),
            ({"Origin": "http://example.org"}, 403),
            ({"Origin": "http://127.0.0.1:1"}, 403),
            ({"Origin": "null"}, 403),
        ]:
            expect(
                [console.send("GET", path, **headers)[0] for path in ("/", "/api/workspace")],
                [status, status],
            )
        assert console.token not in console.send("GET", "/", Authorization="")[1]
        expect(json.loads(console.send("GET", "/api/openapi.json")[1]), API)

        large = json.dumps({"query": "-" * (5 << 20)})
        for body, status in {
            large: 413,
            "[" * 100_000: 400,
            "query=1": 400,
            '{"query": 1}': 400,
            "{}": 400,
        }.items():
            answered, text = console.send("POST", "/api/sql", body)
            expect((answered, len(json.loads(text)["problems"])), (status, 1))
        assert "cannot listen" in program.run("serve", "--port", str(console.port), status=1).stderr


@SUITE.on("api")
def paths_stay_inside_the_folder(_, program):
    write_roads(program)
    outside = program.folder.parent / "outside"
    outside.mkdir()
    (outside / "towns.csv").write_text("name\nAtlantis\n")
    (outside / "job.yaml").write_text(JOB)
    sqlite3.connect(outside / "shop.db").executescript(
        "CREATE TABLE towns (name); INSERT INTO towns VALUES ('Atlantis')"
    )
    program.load("--into", outside / "g", status=3)
    (program.folder / "link").symlink_to(outside)
    (program.folder / "more").mkdir()
    (program.folder / "more/towns.csv").symlink_to(outside / "towns.csv")
    (program.folder / "dangling.yaml").symlink_to(outside / "new.yaml")
    program.write(".env", "name\nAtlantis\n")
    program.write("settings.yaml", "name: Atlantis\n")
    before = sorted(outside.rglob("*"))

    with CheckedConsole(program) as console:
        expect([job["path"] for job in console.call("GET /api/workspace")["jobs"]], ["job.yaml"])
        for folder in "../outside", str(outside), "link", "more/../../outside":
            for route, fields in {
                "GET /api/job": {"path": f"{folder}/job.yaml"},
                "PUT /api/job": {"path": f"{folder}/new.yaml", "text": JOB},
                "GET /api/graph": {"graph": f"{folder}/g"},
                "POST /api/sql": {"job": f"{folder}/job.yaml", "query": "SELECT 1"},
            }.items():
                assert "outside the served folder" in said(console.call(route, 400, **fields))
            for source in (
                f"{folder}/towns.csv",
                f"sqlite:{folder}/shop.db",
                f"{folder}/g",
                f"graph:{folder}/g",
            ):
                assert "outside" in said(
                    console.call("POST /api/job/draft", 400, path="new.yaml", sources=[source])
                )
            for old, new in [
                ("path: towns.csv", f"path: {folder}/towns.csv"),
                ("path: towns.csv", f"url: 'sqlite:{folder}/shop.db', table: towns"),
                ("path: towns.csv", f"graph: {folder}/g, label: town"),
                ("path: towns.csv", f"catalog: {folder}/redis.properties, table: t"),
                ("path: towns.csv", f"path: towns.csv, avro_schema: {folder}/towns.csv"),
                ("job.graph", f"{folder}/new"),
                ("vertices:", f"tables: [{{source: towns, into: {folder}/new.csv}}]\nvertices:"),
                ("vertices:", f"traversals: [{{name: t, algorithm: {folder}/t.so}}]\nvertices:"),
            ]:
                program.write("job.yaml", JOB.replace(old, new))
                assert "outside" in said(console.call("POST /api/runs", 400, job="job.yaml")), new
        for path, cause in {
            "more": "outside",
            "'*/towns.csv'": "outside",
            ".env": "hidden",
            "settings.yaml": "not data",
            "'-'": "standard input",
        }.items():
            text = JOB.replace("towns.csv", f"{path}, format: lines")
            assert cause in said(
                console.call("POST /api/job/sample", 400, path="job.yaml", text=text, source="towns")
            )
        console.call("GET /api/job", 400, path="settings.yaml")
        console.call("PUT /api/job", 400, path="dangling.yaml", text=JOB)
        console.call("PUT /api/job", 400, path="script.sh", text=JOB)
        for query in (
            f"ATTACH '{outside}/shop.db' AS o",
            f"ATTACH '{outside}' || '/new.db' AS o",
            f"VACUUM INTO '{outside}/new.db'",
        ):
            assert "not allowed" in said(console.call("POST /api/sql", 400, query=query))
        assert "Atlantis" not in console.heard
    expect(sorted(outside.rglob("*")), before)


@SUITE.on("api")
def passwords_are_hidden_and_kept(_, program):
    logins = [
        "{url: 'postgresql://app:SECRET@127.0.0.1:1/shop', table: t}",
        "{url: 'mysql://app:a@SECRET/#b@127.0.0.1:1/shop', table: t}",
        "{url: 'mysql://app:two SECRET words@127.0.0.1:1/shop', table: t}",
        '{url: "jdbc:mysql://127.0.0.1:1/shop?user=app&password=SECRET&useSSL=false", table: t}',
        "{url: 'odbc:DSN=shop;PWD={a;SECRET};UID=app', table: t}",
        "{url: 'mysql://127.0.0.1:1/shop', client: {password: SECRET, user: app}, table: t}",
        "{url: 'mysql://127.0.0.1:1/shop', client: {password: SECRET}}",
        '{url: "kafka://127.0.0.1:1/t", client: {sasl.password: "a\\", SECRET"}}',
        "\n    client:\n      secret_access_key: 'it''s SECRET'  # rotated\n"
        "      password: a,b}SECRET\r\n    path: s3://b/k",
        "towns.csv  # was mysql://app:SECRET@127.0.0.1:1/shop",
        "towns.csv\n  # password: SECRET",
        "towns.csv  # PGPASSWORD=SECRET edgemill load job.yaml",
        "towns.csv  # export MYSQL_PWD='SECRET'",
        "towns.csv  # password = SECRET",
        "{url: 'mysql://app:SECRET@127.0.0.1:1/shop', client: {password: SECRET",
    ]
    write_roads(program)
    with CheckedConsole(program) as console:
        for login in logins:
            text = JOB.replace("{path: towns.csv}", login).replace(
                "{km: int32}", "{km: int32, password: string}"
            )
            (program.folder / "job.yaml").write_bytes(text.encode())
            opened = console.call("GET /api/job", path="job.yaml")
            assert "SECRET" not in opened["text"], opened["text"]
            hidden = re.findall(r"\$\{hidden-\w+\}", opened["text"])[0]
            if login == logins[-1]:
                continue
            assert "password: string" in opened["text"]
            console.call(
                "PUT /api/job",
                path="job.yaml",
                text=opened["text"] + "# edited\n",
                revision=opened["revision"],
            )
            expect((program.folder / "job.yaml").read_bytes().decode(), text + "# edited\n")
            moved = console.check(opened["text"] + f"    rules: record.x = digest.hex('{hidden}')\n")
            assert "stands for a password" in said(moved)
            assert "cannot stand here" in said(console.check(opened["text"] + f"# {hidden}\n"))
        program.write(
            "job.yaml", JOB.replace("{path: towns.csv}", "\n    client:\n      password: |\n        SECRET")
        )
        assert "cannot hide" in said(console.call("GET /api/job", 400, path="job.yaml"))
        assert "SECRET" not in console.heard


@SUITE.on("api")
def the_environment_is_never_shown(_, program):
    write_roads(program)
    (program.folder / "roads.csv").rename(program.folder / "r0ads-of-norway.csv")
    program.environment |= {"ROADS": "r0ads-of-norway", "OTHER": "0ther-value"}
    saved = JOB.replace("roads.csv", "${ROADS}.csv")
    program.write("job.yaml", saved)
    with CheckedConsole(program, "--set", "DAY=Monday", "--set", "API_KEY=0ther-value") as console:
        expect(console.outline(saved)["variables"], {"ROADS": True})
        expect(console.load()["state"], "done")
        console.call("GET /api/graph/rejects", graph="job.graph")
        console.call("GET /api/graph/rejects.csv", graph="job.graph")
        revision = console.call("GET /api/job", path="job.yaml")["revision"]
        for text in [
            saved + "    rules: record.km = su.length('${ROADS}')\n",
            saved + "    rules: record.km = su.length('${API_KEY}')\n",
            saved + "    rules: \"record.km = su.length('\\x24{OTHER}')\"\n",
            saved.replace("towns.csv", "${OTHER}"),
            saved.replace("km:", "${OTHER}:"),
            "x-name: &name ${OTHER}\n" + saved.replace("label: road", "label: *name"),
        ]:
            assert "console" in said(console.check(text)), text
            console.call("PUT /api/job", 400, path="job.yaml", text=text, revision=revision)

        text = saved.replace("    id: name\n", "    id: name\n    rules: record.day = '${DAY} ${HOUR}'\n")
        expect(console.outline(text)["variables"], {"DAY": True, "HOUR": False, "ROADS": True})
        console.call("PUT /api/job/variables", path="job.yaml", values={"HOUR": "9"})
        expect(console.check(text)["previews"][0]["table"]["rows"][0][-1], "Monday 9")
        assert "r0ads" not in console.heard and "0ther" not in console.heard


@SUITE.on("api")
def a_database_is_loaded_with_its_password_unseen(_, program):
    del program.environment["PGPASSWORD"]
    with BRANDS["postgresql"](program.folder.parent) as database, CheckedConsole(program) as console:
        database.use("shop")
        database.sql("CREATE TABLE customer (id INT PRIMARY KEY); INSERT INTO customer VALUES (1), (2)")
        url = database.url().replace("@", f":{PASSWORD}@")
        console.call("POST /api/job/draft", path="job.yaml", sources=[url])
        assert PASSWORD not in (program.folder / "job.yaml").read_text()
        expect(console.load()["mappings"][0]["loaded"], 2)

        program.write(
            "job.yaml",
            f"into: other\nsources: {{c: {{url: '{url}', table: customer}}}}\n"
            "vertices: [{label: c, source: c, id: id}]",
        )
        expect(
            console.check(console.call("GET /api/job", path="job.yaml")["text"])["previews"][0]["table"][
                "rows"
            ],
            [["1"], ["2"]],
        )
        expect(console.load()["mappings"][0]["loaded"], 2)
        assert PASSWORD not in console.heard


@SUITE.on("api")
def an_older_text_never_gets_another_password(_, program):
    sources = [
        f"  {name}: {{url: 'mysql://127.0.0.1:1/d', client: {{password: {name}-word}}}}\n"
        for name in ("one", "two")
    ]
    program.write("job.yaml", "sources:\n" + "".join(sources))
    with CheckedConsole(program) as console:
        opened = console.call("GET /api/job", path="job.yaml")
        head, _, two = opened["text"].splitlines(keepends=True)
        saved = console.call("PUT /api/job", path="job.yaml", text=head + two, revision=opened["revision"])
        undone = console.call(
            "PUT /api/job", 400, path="job.yaml", text=opened["text"], revision=saved["revision"]
        )
        expect([problem["line"] for problem in undone["problems"]], [2])


@SUITE.on("api")
def ordinary_jobs_pass_the_guards(_, program):
    sqlite3.connect(program.folder / "shop.db").executescript("CREATE TABLE t (id, password, token)")
    program.write("events.json", '{"id": "a", "sources": {"web": 1}}\n')
    text = """\
into: job.graph
sources:
  events: events.json
  unused: {url: "postgresql://127.0.0.1:1/d?user=me@example.org", table: t}
  t:
    url: sqlite:shop.db
    query: |
      -- attach nothing
      SELECT * FROM t WHERE id LIKE '%vacuum%' AND password = token
vertices:
  - {label: event, source: events, id: id}
  - label: t
    source: t
    id: id
    rules: |
      record.password = record.id == 1 ? record.token : 'none';
"""
    program.write("job.yaml", text)
    with CheckedConsole(program) as console:
        expect(console.call("GET /api/job", path="job.yaml")["text"], text)
        expect(said(console.check(text)), "")

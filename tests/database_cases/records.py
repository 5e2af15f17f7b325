"""The record store, and Nutch's table."""

import os
import subprocess
from pathlib import Path
from typing import Any

from databases import PASSWORD, SERVERS, USER, Database, call
from loopback import wait_until
from maven import fetch_jars
from program import Program, expect

from .support import on

BRANDS = "sqlite", "postgresql", "mysql"
NAMES = """id baseUrl status fetchTime prevFetchTime fetchInterval retriesSinceFetch modifiedTime
    prevModifiedTime protocolStatus content typ prevSignature signature title text parseStatus score reprUrl
    headers outlinks inlinks markers metadata batchId"""
COLUMNS = NAMES.split()
LONG = "🦊" * 10 + "x" * 700
SEEDS = {
    "http://www.example.com": "com.example.www:http/",
    "  HTTP://WWW.Example.COM:80/a/./b/../Page#top": "com.example.www:http/a/Page",
    "http://www.example.com/a/page": "com.example.www:http/a/page",
    "https://example.org:8443/../x//y;jsessionid=7": "org.example:https:8443/x/y",
    "https://example.org/%7e/index.html?PHPSESSID=1": "org.example:https/%7e/index.html",
    "https://example.org/logo.Png.": "org.example:https/logo.Png",
    f"https://example.org/{LONG}1": f"org.example:https/{LONG}1",
    f"https://example.org/{LONG}2": f"org.example:https/{LONG}2",
    **dict.fromkeys(["", "\t", "example.com/a", "ftp://example.com/", "http://example.com/?q=1"]),
    **dict.fromkeys(
        ["http://example.com/logo.PNG", "http://example.com/a/x/a/y/a/", "gopher://example.com/"]
    ),
}


def hex_of(database: Database, column: str) -> str:
    return f"encode({column}, 'hex')" if database.brand == "postgresql" else f"lower(hex({column}))"


def inject(database: Database, program: Program, seeds: str, *words: str, status: int = 0) -> list[int]:
    program.write("seeds.txt", seeds)
    output = program.run("inject", "seeds.txt", "--into", database.url(), *words, status=status).stdout
    return [int(line.partition("=")[2]) for line in output.splitlines()]


def pages(database: Database, program: Program, *words: str) -> dict[str, Any]:
    return {row.pop("id"): row for row in program.rows("records", "scan", database.url(), *words)}


@on("postgresql", "mysql")
def record_store(database: Database, program: Program) -> None:
    tests = [Path(os.environ["BUILD"]) / "bin/edgemill_tests", "--gtest_filter=Records.*"]
    assert "PASSED  ] 6 tests" in call(
        tests, env=program.environment | {"EDGEMILL_TEST_DATABASE": database.url()}
    )


@on(*BRANDS)
def seed_rules(database: Database, program: Program) -> None:
    own = "http://own.example/\tnutch.score=2.5\tnutch.fetchInterval=60\ttopic=a\ttopic=é=b\tbare"
    odd = "http://odd.example/\tnutch.score=high\tnutch.fetchInterval=0"
    lines = [
        "\ufeff # a comment",
        *SEEDS,
        own,
        odd,
        "http://www.example.com/",
        "http://long.example/" + "x" * 3000,
    ]
    expect(inject(database, program, "\r\n".join(lines), "-crawlId", "c", status=3), [11, 8, 1, 1])
    found = pages(database, program, "--crawlId", "c")
    expect(list(found), sorted([*filter(None, SEEDS.values()), "example.own:http/", "example.odd:http/"]))
    expect(len({page["fetchTime"] for page in found.values()}), 1)
    expect(found["example.own:http/"]["metadata"], {"_csh_": "QCAAAA==", "topic": "w6k9Yg=="})
    plain = "example.odd:http/", "com.example.www:http/"
    stored = f'status, "fetchInterval", score, {hex_of(database, "metadata")}'
    rows = database.sql(f"SELECT {stored} FROM c_webpage WHERE id IN {plain} ORDER BY id")
    cash = "020a5f6373685f083f80000000"
    expect([row.replace("1.0", "1") for row in rows], [f"NULL\t2592000\t1\t{cash}", f"NULL\tNULL\t1\t{cash}"])
    names = ", ".join(f'c_webpage."{name}"' for name in COLUMNS)
    expect(database.sql(f"SELECT {names} FROM c_webpage WHERE 1 = 0"), [])
    cells = database.sql(f"SELECT DISTINCT {hex_of(database, 'markers')} FROM c_webpage")
    expect(cells, ["04105f696e6a6d726b5f02790864697374023000"])


@on(*BRANDS)
def pages_keep_their_state(database: Database, program: Program) -> None:
    seeds = "".join(f"http://example.com/{n}\n" for n in range(3000))
    expect(inject(database, program, seeds), [3000, 0, 0, 0])
    status = database.blob("1802042f7800d00f")
    database.sql(
        f"""UPDATE webpage SET score = 7, status = 2, "protocolStatus" = {status} WHERE id LIKE '%/5'"""
    )

    def fifth() -> Any:
        words = ["http://example.com/5", "--fields", "score,status,protocolStatus,outlinks,title"]
        return program.rows("records", "get", database.url(), *words)[0]

    crawled = fifth()
    expect(crawled["protocolStatus"], {"code": 12, "args": ["/x"], "lastModified": 1000})
    expect((crawled["score"], crawled["outlinks"], crawled["title"]), (7, {}, None))
    expect(inject(database, program, seeds + "http://example.com/new"), [3001, 0, 0, 3000])
    expect(fifth(), crawled)
    inject(database, program, seeds, "--overwrite", "-D", "db.score.injected=0.5")
    expect(fifth(), crawled | {"score": 0.5})
    expect(
        len(pages(database, program, "--start", "com.example:http/1", "--end", "com.example:http/2")), 1112
    )
    assert "no record with the key" in program.run("records", "get", database.url(), "a", status=1).stderr


@on(*BRANDS)
def killed_while_injecting(database: Database, program: Program) -> None:
    inject(database, program, "")
    program.write("many.txt", "".join(f"http://h{n % 999}.example/{n}\n" for n in range(300_000)))
    words = ["inject", "many.txt", "--into", database.url()]

    def count() -> int:
        return int(database.sql("SELECT count(*) FROM webpage")[0])

    with subprocess.Popen(["edgemill", *words], cwd=program.folder, env=program.environment) as process:
        wait_until(count)
        seen = count()
        process.kill()
    assert count() >= seen
    assert "urls_injected=300000" in program.run(*words).stdout
    expect(count(), 300_000)


@on(*BRANDS)
def records_in_jobs(database: Database, program: Program) -> None:
    fields = {
        "name": "string",
        "born": {"type": "int", "logicalType": "date"},
        "knows": {"type": "array", "items": "long"},
    }
    program.write(
        "person.avsc",
        {"type": "record", "name": "Person", "fields": [{"name": n, "type": t} for n, t in fields.items()]},
    )
    columns = "".join(f'<field name="{name}" column="c_{name}" length="5"/>' for name in fields)
    person = '<class name="Person" keyClass="java.lang.Long" table="people"><primarykey column="id"/>'
    program.write("mapping.xml", f"<gora-orm>{person}{columns}</class></gora-orm>")
    rows = ['1,Ada,1990-12-10,"[2,3]"', "2,Bo,,", "3,Cy,,[1]", "4,Too long,,", "2,Bob,,[]"]
    program.write("people.csv", "\n".join(["id,name,born,knows", *rows]))
    store = {"avro_schema": "person.avsc", "gora_mapping": "mapping.xml"}
    table = {"source": "p", "into": database.url(), "max_rejects": 1, **store}
    program.write("in.yaml", {"sources": {"p": {"path": "people.csv"}}, "tables": [table]})
    expect(program.load(job="in.yaml", status=3)["loaded"], 4)
    assert "8 characters are too long" in program.rows("rejects", "in.state")[0]["reason"]
    expect(
        database.sql(f"SELECT c_name, c_born, {hex_of(database, 'c_knows')} FROM people WHERE id = 1"),
        ["Ada\t7648\t04040600"],
    )
    database.sql(f"INSERT INTO people (id, c_knows) VALUES (9, {database.blob('0404')})")
    ends = {"from": {"label": "p", "id": "id"}, "to": {"label": "p", "id": "knows"}}
    edges = [{"label": "k", "source": "p", "unfold": "knows", "properties": {}, **ends}]
    vertices = [{"label": "p", "source": "p", "id": "id", "properties": ["name", "born"]}]
    sources = {"p": {"url": database.url(), **store}}
    program.write(
        "job.yaml",
        {"into": "job.graph", "max_rejects": 1, "sources": sources, "vertices": vertices, "edges": edges},
    )
    program.load(status=3)
    expect(program.pairs("k"), [(1, 2), (1, 3), (3, 1)])
    expect([program.vertices("p")[n]["born"] for n in (1, 2)], ["1990-12-10", None])
    assert "at byte 2, the data ends" in program.rows("rejects", "job.graph")[0]["reason"]


@on("mysql")
def gora_reads_and_writes(database: Database, program: Program) -> None:
    sizes = {"baseUrl": 512, "title": 512, "text": 2000, "reprUrl": 512, "batchId": 32, "typ": 32}
    fields = "".join(
        f'<field name="{name.replace("typ", "contentType")}" column="{name}" length="{sizes.get(name, 0)}"/>'
        for name in COLUMNS[1:]
    )
    page = '<class name="org.apache.nutch.storage.WebPage" keyClass="java.lang.String" table="webpage">'
    program.write(
        "gora-sql-mapping.xml",
        f'<gora-orm>{page}<primarykey column="id" length="512"/>{fields}</class></gora-orm>',
    )
    url = f"jdbc:mysql://127.0.0.1:{database.port}/{database.name}"
    login = {"url": url, "user": USER, "password": PASSWORD}
    program.write(
        "gora.properties", "".join(f"gora.sqlstore.jdbc.{name}={value}\n" for name, value in login.items())
    )

    def gora(table: str) -> list[str]:
        java = [
            SERVERS / "bin/java",
            "-cp",
            f".:{fetch_jars('gora')}/*",
            Path(__file__).parent.parent / "gora/Pages.java",
        ]
        return sorted(call([*java, *login.values(), table], cwd=program.folder).splitlines())

    theirs = "http://gora.example:8080/p 0.25 0 {} null"
    ours = "http://ours.example/ 2.5 2592000 {_injmrk_=y, dist=0} 2.5"
    program.write("seeds.txt", "http://ours.example/\tnutch.score=2.5")
    expect(gora("by_gora"), [theirs])
    assert "ignore case" in program.run("inject", "seeds.txt", "--conf", ".", "--table", "by_gora").stderr
    program.run("inject", "seeds.txt", "--into", database.url())
    for table in "by_gora", "webpage":
        expect(gora(table), [theirs, ours])
        read = pages(database, program, "--table", table)["example.gora:http:8080/p"]
        expect((read["status"], read["score"], read["content"]), (2, 0.25, "AP8="))
        expect(read["outlinks"], {"http://a.example/": "é"})
        expect(read["protocolStatus"], {"code": 12, "args": ["/x"], "lastModified": 1000})

"""What `init` makes of tables and keys."""

from databases import Database
from program import Program, expect

from .support import on


@on()
def every_kind_of_key(database: Database, program: Program) -> None:
    database.sql("""
        CREATE TABLE person (id INTEGER PRIMARY KEY, mail VARCHAR(20) UNIQUE, boss_id INTEGER,
            "_id" INTEGER, "a.b" INTEGER,
            FOREIGN KEY (boss_id) REFERENCES person (id));
        CREATE TABLE "Order Line" (shop VARCHAR(9), "order" INTEGER, buyer VARCHAR(20),
            PRIMARY KEY (shop, "order"),
            FOREIGN KEY (buyer) REFERENCES person (mail));
        CREATE TABLE log (n INTEGER, shop VARCHAR(9),
            FOREIGN KEY (shop, n) REFERENCES "Order Line" (shop, "order"));
        CREATE TABLE met (a INTEGER, b INTEGER, day DATE, note VARCHAR(9), PRIMARY KEY (a, b, day),
            FOREIGN KEY (a) REFERENCES person (id), FOREIGN KEY (b) REFERENCES person (id));
        CREATE TABLE likes (a INTEGER, b VARCHAR(20), FOREIGN KEY (a) REFERENCES person (id),
            FOREIGN KEY (b) REFERENCES person (mail));
        CREATE TABLE unused (id INTEGER PRIMARY KEY);
        CREATE VIEW bosses AS SELECT id FROM person WHERE boss_id IS NULL;
        INSERT INTO person VALUES (1, 'a@x', NULL, 5, 6), (2, 'b@x', 1, NULL, NULL), (3, NULL, 3, NULL, NULL);
        INSERT INTO "Order Line" VALUES ('n', 1, 'b@x'), ('n', 2, NULL), ('s', 1, 'a@x');
        INSERT INTO log VALUES (1, 'n'), (1, 'n'), (NULL, 's');
        INSERT INTO met VALUES (1, 2, '2020-01-01', 'tea'), (1, 2, '2020-01-02', NULL);
        INSERT INTO likes VALUES (1, 'b@x'), (1, 'b@x')""")
    program.run("init", database.url())
    program.load()
    expect(program.info()["vertices"], {"person": 3, "Order Line": 3, "log": 3, "unused": 0})
    expect(program.vertices("person")[1], {"_id": 1, "mail": "a@x", "boss_id": None, "id_2": 5, "a.b": 6})
    expect(program.pairs("person_boss"), [(2, 1), (3, 3)])
    expect(program.pairs("Order Line_buyer"), [(["n", 1], 2), (["s", 1], 1)])
    expect([to for _, to in program.pairs("log_Order Line")], [["n", 1]] * 2)
    expect(program.pairs("met") + program.pairs("likes"), [(1, 2)] * 4)
    database.sql(
        "DELETE FROM met WHERE note = 'tea'; DELETE FROM log WHERE n IS NULL; "
        "INSERT INTO likes VALUES (2, 'a@x')"
    )
    program.load()
    program.load("--into", "fresh")
    expect(program.contents("job.graph"), program.contents("fresh"))

    assert (
        "is not among the tables"
        in program.run("init", database.url(), "--tables", "ord*,bosses", "-o", "few.yaml").stderr
    )
    program.load(job="few.yaml")
    expect(program.info("few.graph")["vertices"], {"Order Line": 3, "bosses": 1})
    assert (
        'did you mean "person"'
        in program.run("init", database.url(), "--tables", "persno", "-o", "-", status=2).stderr
    )


@on("mysql", "sqlite")
def key_that_differs_in_case(database: Database, program: Program) -> None:
    loose = "COLLATE NOCASE" if database.brand == "sqlite" else ""
    database.sql(
        f"CREATE TABLE land (code VARCHAR(2) {loose} PRIMARY KEY); INSERT INTO land VALUES ('NO');"
        "CREATE TABLE town (id INTEGER PRIMARY KEY, land VARCHAR(2), "
        "FOREIGN KEY (land) REFERENCES land (code)); INSERT INTO town VALUES (1, 'no')"
    )
    program.run("init", database.url())
    program.load()
    expect(program.pairs("town_land"), [(1, "NO")])


@on("mysql")
def invisible_columns(database: Database, program: Program) -> None:
    database.sql("""
        CREATE TABLE t (id INTEGER AUTO_INCREMENT INVISIBLE PRIMARY KEY, v INTEGER,
            up INTEGER INVISIBLE, FOREIGN KEY (up) REFERENCES t (id));
        INSERT INTO t (v, up) VALUES (7, NULL), (8, 1)""")
    program.run("init", database.url())
    program.load()
    expect(program.pairs("t_up"), [(2, 1)])


@on("postgresql")
def inheritance(database: Database, program: Program) -> None:
    database.sql("""
        CREATE TABLE city (id INTEGER PRIMARY KEY, name TEXT); CREATE TABLE capital () INHERITS (city);
        INSERT INTO city VALUES (1, 'a'); INSERT INTO capital VALUES (1, 'b'), (2, 'c')""")
    program.run("init", database.url())
    expect(program.load()["read"], 3)
    expect(program.info("job.graph")["vertices"], {"city": 1, "capital": 2})

"""Each prepares a folder, lets a script of console/tests use the page, and judges what that left."""

import subprocess

import sakila_test
from databases import Sqlite
from program import expect
from run_case import PROJECT

from .support import JOB, SUITE, CheckedConsole, write_roads

MARKUP = "<img src=x onerror=alert(1)><b>x</b>"


def browse(program, script, *words):
    with CheckedConsole(program) as console:
        done = subprocess.run(["node", PROJECT / "console/tests" / script, console.url, *words], check=False)
    expect(done.returncode, 0)


@SUITE.on("sakila")
def from_sakila_to_the_trade_graph(_, program):
    database = Sqlite(program.folder)
    database.use("sakila.db")
    sakila_test.fill(database, sakila_test.read_schema())
    browse(program, "sakila.ts")
    (program.folder / "trade.graph").rename(program.folder / "trade")
    sakila_test.check_trade(program)


@SUITE.on("browser")
def markup_stays_text(_, program):
    program.write("towns.csv", f"name,{MARKUP}\n{MARKUP},{MARKUP}\nOslo,{MARKUP}\n")
    program.write("roads.csv", f"from,to,km\n{MARKUP},Oslo,1\nOslo,Oslo,{MARKUP}\n")
    program.write(
        "job.yaml",
        JOB.replace("label: town", f"label: '{MARKUP}'").replace("label: road", f"label: '{MARKUP}s'"),
    )
    browse(program, "markup.ts", MARKUP)


@SUITE.on("browser")
def edits_land_where_they_are_seen(_, program):
    write_roads(program)
    commented = JOB.replace("id: name\n", "id: name  # unique\n")
    program.write("job.yaml", commented)
    browse(program, "editing.ts")
    rules = "    rules: |\n      record.camelCase();\n      record.value = su.trim(' Oslo ');\n"
    expect(
        (program.folder / "job.yaml").read_text(),
        commented.replace("unique\n", "unique\n    mode: mirror\n" + rules),
    )


@SUITE.on("browser")
def it_works_from_the_keyboard(_, program):
    write_roads(program)
    browse(program, "keyboard.ts")
    edited = JOB.replace("    id: name\n", "    id: name\n    rules: record.big = record.people > 500000\n")
    expect(
        (program.folder / "job.yaml").read_text(),
        edited.replace("roads.csv}", "roads.csv, null_values: [n/a]}"),
    )

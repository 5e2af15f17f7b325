"""Injects a million URLs, beside each database's own bulk load of the same rows into the same table."""

import argparse
import os
import random
import sys
import tempfile
from pathlib import Path

from measure import BENCH, EDGEMILL, Measured, measure, median_of, show_header, show_row

sys.path.append(str(BENCH.parent / "tests"))
from databases import BRANDS, PASSWORD, Database

COLUMNS = 'id, "fetchTime", "fetchInterval", score, markers, metadata'
BLOBS = b"\x04\x10_injmrk_\x02y\x08dist\x020\x00", b"\x02\x0a_csh_\x08?\x80\x00\x00\x00"


def write_inputs(folder: Path, count: int) -> None:
    """The seeds, and their finished rows in the same order, in each loader's own spelling."""
    dice = random.Random(1)
    pages = [
        (f"site{dice.randrange(50_000)}", f"/{dice.getrandbits(24):x}/article-{n}.html") for n in range(count)
    ]
    for name, some in ("seeds", pages), ("fewer", pages[: count // 4]), ("none", []):
        (folder / name).write_text("".join(f"https://www.{site}.example{path}\n" for site, path in some))
    blobs = {
        "postgresql": [b"\\\\x" + blob.hex().encode() for blob in BLOBS],
        "mysql": [blob.replace(b"\n", b"\\n").replace(b"\0", b"\\0") for blob in BLOBS],
        # .import takes only text, and fills the columns by place.
        "sqlite": [b"x" * len(blob) for blob in BLOBS],
    }
    for brand, (markers, metadata) in blobs.items():
        gaps = (2, 1, 11, 4, 1) if brand == "sqlite" else (0, 0, 0, 0, 0)
        cells = [b"1700000000000", b"2592000", b"1", markers]
        rest = b"".join(b"\t" * (1 + gap) + cell for gap, cell in zip(gaps, cells, strict=False))
        rest += b"\t" + metadata + b"\t" * gaps[4] + b"\n"
        rows = (f"example.{site}.www:https{path}".encode() + rest for site, path in pages)
        (folder / f"{brand}.rows").write_bytes(b"".join(rows))


def bulk_load(database: Database, folder: Path) -> Measured:
    rows = folder / f"{database.brand}.rows"
    load_data = f"LOAD DATA LOCAL INFILE '{rows}' INTO TABLE webpage CHARACTER SET binary ({COLUMNS})"
    words = {
        "sqlite": [".mode ascii", '.separator "\\t" "\\n"', f".import {rows} webpage"],
        "postgresql": ["-c", f"\\copy webpage ({COLUMNS}) FROM '{rows}'"],
        "mysql": ["--local-infile", "-e", load_data],
    }
    return measure([*database.client(), *words[database.brand]])


def compare(database: Database, folder: Path, count: int, repeats: int) -> None:
    def inject(seeds: str) -> Measured:
        return measure([EDGEMILL, "inject", folder / seeds, "--into", database.url()])

    def trial(seeds: str | None, rows: int) -> Measured:
        database.sql("DROP TABLE IF EXISTS webpage")
        inject("none")
        run = inject(seeds) if seeds else bulk_load(database, folder)
        assert database.sql('SELECT count(*) FROM webpage WHERE "fetchInterval" = 2592000 AND score = 1') == [
            str(rows)
        ]
        return run

    database.use("crawl")
    peers, ours = zip(*((trial(None, count), trial("seeds", count)) for _ in range(repeats)), strict=True)
    peer, own = (median_of(repeats, iter(runs).__next__) for runs in (peers, ours))
    again = inject("seeds")
    fewer = trial("fewer", count // 4)
    show_row(
        database.brand,
        f"{peer.seconds:.2f} s",
        f"{own.seconds:.2f} s",
        f"{own.seconds / peer.seconds:.2f}",
        f"{own.peak_mib:.0f} MiB; {fewer.peak_mib:.0f} MiB",
        f"{again.seconds:.2f} s",
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--urls", type=int, default=1_000_000)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--brands", nargs="+", default=["postgresql", "mysql", "sqlite"])
    parser.add_argument("--write-inputs", type=Path, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.write_inputs:
        return write_inputs(arguments.write_inputs, arguments.urls)
    os.environ.update(PGPASSWORD=PASSWORD, MYSQL_PWD=PASSWORD)
    with tempfile.TemporaryDirectory(prefix="edgemill-bench-") as name:
        # Elsewhere, since a child's peak starts at its parent's size.
        measure([sys.executable, __file__, "--urls", str(arguments.urls), "--write-inputs", name])
        show_header("Database", "Its bulk load", "edgemill", "Ratio", "Resident; on a quarter", "Again")
        for brand in arguments.brands:
            with BRANDS[brand](Path(name)) as database:
                compare(database, Path(name), arguments.urls, arguments.repeats)
    return None


if __name__ == "__main__":
    main()

"""Loads the payments files into Neo4j with an UNWIND loop over the official driver."""

import csv
import os
import sys
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from datetime import date
from itertools import batched
from pathlib import Path
from typing import Any

import neo4j

CONSTRAINT = "CREATE CONSTRAINT FOR (n:account) REQUIRE n._id IS UNIQUE"
ACCOUNTS = (
    "UNWIND $rows AS r CREATE (:account {_id: r[0], name: r[1], city: r[2], opened: r[3], balance: r[4]})"
)
TRANSFERS = """UNWIND $rows AS r MATCH (a:account {_id: r[0]}) MATCH (b:account {_id: r[1]})
               CREATE (a)-[:transfer {amount: r[2], at: datetime(r[3])}]->(b)"""


def main(folder: Path, url: str, batch: int, writers: int) -> None:
    driver = neo4j.GraphDatabase.driver(
        url,
        auth=("neo4j", os.environ["NEO4J_PASSWORD"]),
        initial_retry_delay=0.02,
        max_transaction_retry_time=600,
    )

    def load(name: str, cypher: str, convert: Callable[[list[str]], list[Any]]) -> None:
        """The next batch is read while the server works."""
        with (folder / name).open() as file, ThreadPoolExecutor(writers) as pool:
            rows = csv.reader(file)
            next(rows)
            sent: deque[Future[Any]] = deque()
            for some in batched(map(convert, rows), batch, strict=False):
                sent.append(pool.submit(driver.execute_query, cypher, rows=sorted(some), database_="neo4j"))
                if len(sent) > writers:
                    sent.popleft().result()
            for each in sent:
                each.result()

    driver.execute_query(CONSTRAINT)
    load("accounts.csv", ACCOUNTS, lambda row: [*row[:3], date.fromisoformat(row[3]), float(row[4])])
    load("transfers.csv", TRANSFERS, lambda row: [*row[:2], float(row[2]), row[3].replace(" ", "T")])


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2], int(sys.argv[3]), int(sys.argv[4]))

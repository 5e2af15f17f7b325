"""Loads payments on Spark, with two executors of one core each, and with `edgemill load`, in turns."""

import argparse
import json
import os
import shutil
import statistics
import sys
import tempfile
import time
from pathlib import Path

import edgemill
import pyspark
from load import load_afresh, payments
from measure import show_header, show_row
from pyspark.sql import SparkSession


def shuffled_bytes(events: Path) -> int:
    lines = (
        line for file in events.rglob("*") if file.is_file() and file.name[0] != "." for line in file.open()
    )
    tasks = (json.loads(line) for line in lines if "SparkListenerTaskEnd" in line)
    return sum(task["Task Metrics"]["Shuffle Write Metrics"]["Shuffle Bytes Written"] for task in tasks)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scale", type=int, default=20)
    parser.add_argument("--shards", type=int, default=2)
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument(
        "--conf", action="append", default=[], metavar="NAME=VALUE", help="a setting of Spark's"
    )
    arguments = parser.parse_args()
    folder = payments(arguments.scale)
    job, graph = folder / "shards.yaml", folder / "spark.graph"
    job.write_text(f"shards: {arguments.shards}\n{(folder / 'job.yaml').read_text()}")
    os.environ |= {
        "SPARK_HOME": str(Path(pyspark.__file__).parent),
        "SPARK_LOCAL_IP": "127.0.0.1",
        "PYSPARK_PYTHON": sys.executable,
    }
    times: dict[str, list[float]] = {"local": [], "spark": []}
    with tempfile.TemporaryDirectory() as events:
        settings = {
            "spark.master": "local-cluster[2,1,1024]",
            "spark.ui.enabled": "false",
            "spark.ui.showConsoleProgress": "false",
            "spark.eventLog.enabled": "true",
            "spark.eventLog.compress": "false",
            "spark.eventLog.dir": events,
            **dict(setting.split("=", 1) for setting in arguments.conf),
        }
        with SparkSession.builder.config(map=settings).getOrCreate() as spark:
            # The first turn starts the executors and their Pythons.
            for _ in range(1 + arguments.repeats):
                local = load_afresh(job, graph)
                times["local"].append(local.seconds)
                shutil.rmtree(graph)
                start = time.perf_counter()
                report = edgemill.spark.load(spark, job, into=graph)
                times["spark"].append(time.perf_counter() - start)
                if report.loaded != json.loads(local.output)["loaded"]:
                    sys.exit(f"Spark loaded {report.loaded} rows")
        shuffled = shuffled_bytes(Path(events)) / len(times["spark"])
    edges = report.mappings["transfer:transfers"].created
    stored = sum(file.stat().st_size for file in graph.rglob("*.*"))
    shutil.rmtree(graph)
    alone, spread = (statistics.median(seconds[1:]) for seconds in times.values())
    print(f"Spark {pyspark.__version__}")
    for name, seconds in times.items():
        print(name, *(f"{one:.2f}" for one in seconds))
    show_header(
        "`edgemill load`", "Spark", "Times its time", "Shuffled for each edge", "Stored for each edge"
    )
    show_row(
        f"{alone:.2f} s",
        f"{spread:.2f} s",
        f"{spread / alone:.2f}",
        f"{shuffled / edges:.1f} B",
        f"{stored / edges:.1f} B",
    )


if __name__ == "__main__":
    main()

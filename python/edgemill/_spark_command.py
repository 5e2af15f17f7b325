"""`edgemill load` for spark-submit."""

import argparse
import dataclasses
import json
import sys
import warnings

from . import _errors, _native, spark
from ._load import Report


def _assignment(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not (name and equals):
        raise argparse.ArgumentTypeError("write it as NAME=VALUE")
    return name, value


def _arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description="Runs a job on Spark. The flags are those of `edgemill load`."
    )
    parser.add_argument("job", metavar="JOB")
    parser.add_argument("--into", metavar="TARGET")
    parser.add_argument("--set", metavar="NAME=VALUE", type=_assignment, action="append", default=[])
    parser.add_argument("--state", metavar="FOLDER", default="")
    parser.add_argument("--memory", metavar="SIZE", type=_native.parse_size, help="for each task, such as 2G")
    for flag in ("--reload", "--retry-rejects", "--allow-deletes", "--json"):
        parser.add_argument(flag, action="store_true")
    return parser.parse_args()


def _tell(report: Report, as_json: bool) -> None:
    for note in report.notes:
        print(f"note: {note}", file=sys.stderr)
    counts = ", ".join(
        f"{getattr(report, name):,} {name}" for name in ("read", "loaded", "rejected", "skipped")
    )
    outcome = f"Version {report.version}: {counts}" if report.changed else "There was nothing new"
    print(f"{outcome}, in {report.seconds:.1f} s.", file=sys.stderr, flush=True)
    if as_json:
        names = [field.name for field in dataclasses.fields(report) if not field.name.startswith("_")]
        print(json.dumps({name: getattr(report, name) for name in names}, default=dataclasses.asdict))


def main() -> int:
    from pyspark.sql import SparkSession

    _errors.has_flags = True
    warnings.simplefilter("ignore", _errors.RejectedRowsWarning)
    try:
        given = _arguments()
        with SparkSession.builder.getOrCreate() as session:
            report = spark.load(
                session,
                given.job,
                into=given.into,
                variables=dict(given.set),
                reload=given.reload,
                retry_rejects=given.retry_rejects,
                allow_deletes=given.allow_deletes,
                memory=given.memory,
                state=given.state,
            )
    except _errors.Error as error:
        for problem in error.problems:
            print(f"error: {problem.message}", file=sys.stderr)
        return 2 if isinstance(error, _errors.UsageError) else 1
    _tell(report, given.json)
    return 3 if report.rejected else 0

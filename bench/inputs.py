"""Writes the payments input in one of its forms, with a job for it, unless the folder has it already."""

import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv as csv
import pyarrow.parquet as parquet
from make_payments import UNQUOTED
from make_shapes import SHAPES, write_shape

JOB = """\
into: payments.graph
sources:
  accounts: {{path: accounts.{extension}}}
  transfers: {{path: transfers.{extension}}}
vertices:
  - label: account
    source: accounts
    id: id
    id_type: {id_type}
    properties: {{name: string, city: string, opened: date, balance: float64}}
edges:
  - label: transfer
    source: transfers
    from: {{label: account, id: src}}
    to: {{label: account, id: dst}}
    properties: {{amount: float64, at: timestamp}}
"""


def as_integer(ids: pa.Array) -> pa.Array:
    return pc.utf8_slice_codeunits(ids, 2).cast(pa.int64())


def as_mixed_length(ids: pa.Array) -> pa.Array:
    """Addresses of up to 41 bytes, in which an account's number also picks its prefix and domain."""
    numbers = as_integer(ids)
    prefixes = pa.array(["", "u", "account-", "payments.customer."])
    domains = pa.array(["", "@a.io", "@example.org"])
    values = np.asarray(numbers)
    return pc.binary_join_element_wise(
        prefixes.take(values % 4), numbers.cast(pa.string()), domains.take(values % 3), ""
    )


ID_FORMS: dict[str, Callable[[pa.Array], pa.Array]] = {"int64": as_integer, "mixed": as_mixed_length}


def convert(plain: Path, folder: Path, form: str) -> None:
    for name, id_columns in (("accounts", ["id"]), ("transfers", ["src", "dst"])):
        table = csv.read_csv(plain / f"{name}.csv")
        if form == "parquet":
            parquet.write_table(table, folder / f"{name}.parquet")
            continue
        for column in id_columns:
            ids = pa.chunked_array([ID_FORMS[form](chunk) for chunk in table[column].chunks])
            table = table.set_column(table.schema.get_field_index(column), column, ids)
        csv.write_csv(table, folder / f"{name}.csv", UNQUOTED)


def make(work: Path, scale: str, form: str) -> Path:
    folder = work / f"payments-{scale}-{form}"
    if (folder / "job.yaml").exists():
        return folder
    folder.mkdir(parents=True, exist_ok=True)
    if form == "csv":
        command = [sys.executable, str(Path(__file__).with_name("make_payments.py")), str(folder)]
        said = subprocess.check_output([*command, "--scale", scale], text=True)
        (folder / "hub.txt").write_text(said.split()[-1])
    elif form in SHAPES:
        write_shape(folder, int(scale), form)
    else:
        convert(make(work, scale, "csv"), folder, form)
    extension = "parquet" if form == "parquet" else "csv"
    id_type = "int64" if form == "int64" else "string"
    (folder / "job.yaml").write_text(JOB.format(extension=extension, id_type=id_type))
    return folder


if __name__ == "__main__":
    print(make(Path(sys.argv[1]), sys.argv[2], sys.argv[3]))

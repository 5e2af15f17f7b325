"""Files in a real S3 server and a real HDFS give what the same local files do."""

import gzip
import json
import tempfile
from pathlib import Path
from typing import Any
from urllib.parse import quote

from databases import PASSWORD, SERVERS
from loopback import Relay, free_ports, wait_until
from maven import fetch_jars
from program import Program, expect
from server_process import BRIEF, ServerProcess, http_status


class Seaweed(ServerProcess):
    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        keys = [{"accessKey": "app", "secretKey": PASSWORD}]
        self.write(
            "s3.json",
            json.dumps({"identities": [{"name": "app", "credentials": keys, "actions": ["Admin"]}]}),
        )
        names = [
            f"{part}.port{kind}" for part in ("s3", "filer", "master", "volume") for kind in ("", ".grpc")
        ]
        self.ports = dict(zip(names, free_ports(len(names)), strict=True))
        self.port = self.ports["s3.port"]
        self.command = [
            SERVERS / "bin/weed",
            "server",
            "-dir=.",
            "-ip=127.0.0.1",
            "-master.telemetry=false",
            "-master.volumeSizeLimitMB=64",
            "-master.electionTimeout=1s",
            "-s3",
            "-s3.config=s3.json",
            "-s3.port.iceberg=0",
            *(f"-{name}={port}" for name, port in self.ports.items()),
        ]

    def answers(self) -> bool:
        return http_status(self.port, "GET", "/") == 403

    def put(self, key: str, content: bytes) -> None:
        wait_until(
            lambda: (
                http_status(self.ports["filer.port"], "PUT", quote(f"/buckets/lake/{key}"), content) == 201
            )
        )


class Hdfs(ServerProcess):
    def __init__(self, folder: Path, data: Path) -> None:
        super().__init__(folder)
        self.command = [
            "java",
            *BRIEF,
            "-Xmx512m",
            "-cp",
            f"{fetch_jars('hdfs')}/*",
            Path(__file__).resolve().parent / "hdfs/Cluster.java",
            data,
            str(self.port),
        ]

    def answers(self) -> bool:
        return http_status(self.port, "GET", "/webhdfs/v1/ready?op=GETFILESTATUS") == 200


def write_data(program: Program) -> Path:
    data = program.folder / "data"
    (data / "rows/day=1/_temporary").mkdir(parents=True)
    (data / "rows/a b%é.csv").write_text("id,n\n" + "".join(f"a{n},{n}\n" for n in range(200_000)))
    (data / "rows/day=1/b.csv.gz").write_bytes(gzip.compress(b"id,n\nb,1\n"))
    (data / "rows/day=1/_temporary/c.csv").write_text("id,n\nc,1\n")
    (data / "rows/_SUCCESS").write_text("done")
    load(program, "data/rows", "whole")
    program.run("export", "whole", "--vertices", "t", "-o", "data/all.parquet")
    return data


def load(program: Program, path: str, into: str, status: int = 0, **source: Any) -> str:
    vertices = [{"label": "t", "source": "t", "id": "_id" if path.endswith("parquet") else "id"}]
    program.write(
        "job.yaml", {"into": into, "sources": {"t": {"path": path, **source}}, "vertices": vertices}
    )
    return program.run("load", "job.yaml", status=status).stderr


def compare(program: Program, root: str, **source: Any) -> None:
    for number, path in enumerate(["rows", "rows/**/*.gz", "r?ws/a*", "all.parquet"]):
        into = f"{root.partition(':')[0]}{number}"
        load(program, f"data/{path}", f"local{number}")
        load(program, f"{root}/{path}", into, **source)
        expect(
            program.run("export", into, "--vertices", "t").stdout,
            program.run("export", f"local{number}", "--vertices", "t").stdout,
        )
        assert "No new input" in load(program, f"{root}/{path}", into, **source)
    assert "no such data file" in load(program, f"{root}/nope.csv", "none", status=2, **source)


def check_loader(program: Program, hdfs: Hdfs) -> None:
    settings = {
        "fs.defaultFS": "hdfs://127.0.0.1:8020",
        "dfs.namenode.http-address": f"127.0.0.1:{hdfs.port}",
    }
    properties = "".join(
        f"<property><name>{name}</name><value>{value}</value></property>" for name, value in settings.items()
    )
    program.write("site.xml", f"<configuration>{properties}</configuration>")
    source = {
        "type": "hdfs",
        "path": "/data/rows",
        "core_site_path": "site.xml",
        "file_filter": {"extensions": ["csv", "gz"]},
        "dir_filter": {"exclude_regex": "_.*"},
    }
    program.write("struct.json", {"vertices": [{"label": "t", "id": "id", "input": source}]})
    program.write(
        "schema.groovy",
        "schema.propertyKey('n').asLong().create()\nschema.vertexLabel('t').useCustomizeStringId().properties('n').create()",
    )
    program.run("hugegraph-loader", "-f", "struct.json", "-s", "schema.groovy", "--into", "loader")
    expect(program.vertices("t", "loader"), program.vertices("t", "whole"))


def main(folder: Path) -> None:
    program = Program(folder / "work")
    # So that the client asks nothing but our server.
    program.environment |= {
        "AWS_EC2_METADATA_DISABLED": "true",
        "AWS_ACCESS_KEY_ID": "app",
        "AWS_SECRET_ACCESS_KEY": PASSWORD,
    }
    data = write_data(program)
    with Seaweed(folder) as s3:
        for file in filter(Path.is_file, data.rglob("*")):
            s3.put(str(file.relative_to(data)), file.read_bytes())
        relay = Relay(s3.port, 1_500_000, 2)
        program.environment["AWS_ENDPOINT_URL"] = f"http://127.0.0.1:{relay.port}"
        compare(program, "s3://lake")
        expect(relay.cuts, 2)
        wrong = {"access_key_id": "app", "secret_access_key": PASSWORD + "!"}
        assert "check the bucket" in load(program, "s3://lake/rows", "none", status=1, client=wrong)
    with Hdfs(folder, data) as hdfs:
        compare(program, f"webhdfs://127.0.0.1:{hdfs.port}/data")
        check_loader(program, hdfs)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(prefix="edgemill-remote-") as name:
        main(Path(name))

"""Real database servers on free loopback ports, each reached through its own client."""

import os
import shutil
import signal
import stat
import subprocess
from pathlib import Path
from typing import Any, Self

from loopback import free_ports, wait_until

SERVERS = Path(__file__).resolve().parent.parent / ".env-servers"
USER, PASSWORD = "app", "right-s3cret-word"


def call(command: list[Any], text: str = "", **options: Any) -> str:
    done = subprocess.run(command, input=text, capture_output=True, encoding="utf-8", check=False, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def make_certificate(folder: Path, name: str) -> None:
    subject = ["-subj", "/CN=localhost", "-addext", "subjectAltName=DNS:localhost,IP:127.0.0.1"]
    files = ["-keyout", folder / f"{name}.key", "-out", folder / f"{name}.crt"]
    call([SERVERS / "bin/openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", *subject, *files])


class Database:
    """`use` makes a database and chooses it. A row that `sql` prints has tabs between its cells."""

    brand = ""
    name = ""
    port = 0

    def __init__(self, folder: Path) -> None:
        self.folder = folder / self.brand
        self.folder.mkdir()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        pass

    def use(self, name: str) -> None:
        self.sql(f"CREATE DATABASE {name}")
        self.name = name

    def url(self, port: int | None = None) -> str:
        return f"{self.brand}://{USER}@127.0.0.1:{port or self.port}/{self.name}"

    def client(self) -> list[Any]:
        raise NotImplementedError

    def sql(self, statements: str) -> list[str]:
        return call(self.client(), statements + ";").splitlines()

    def blob(self, digits: str) -> str:
        return f"x'{digits}'"


class Sqlite(Database):
    brand = "sqlite"

    def use(self, name: str) -> None:
        self.name = name

    def url(self, port: int | None = None) -> str:
        return f"sqlite:{self.folder / self.name}"

    def client(self) -> list[Any]:
        return [
            SERVERS / "bin/sqlite3",
            "-bail",
            "-separator",
            "\t",
            "-nullvalue",
            "NULL",
            "-cmd",
            ".timeout 10000",
            self.folder / self.name,
        ]


class Server(Database):
    stop_signal = signal.SIGKILL

    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        self.port = free_ports(1)[0]
        make_certificate(self.folder, "server")
        self.certificate = self.folder / "server.crt"

    def start(self, command: list[Any], **options: Any) -> None:
        log = self.folder / "log"
        with log.open("a") as output:
            self.process = subprocess.Popen(command, stdout=output, stderr=output, **options)

        def answers() -> bool:
            assert self.process.poll() is None, log.read_text()
            return subprocess.run(self.client(), input=b"", capture_output=True, check=False).returncode == 0

        try:
            wait_until(answers, 120)
        except AssertionError:
            self.__exit__()
            raise

    def __exit__(self, *_: object) -> None:
        self.process.send_signal(self.stop_signal)
        self.process.wait()


class Postgresql(Server):
    brand = "postgresql"
    name = "postgres"
    stop_signal = signal.SIGQUIT

    def __enter__(self) -> Self:
        programs, owner = SERVERS, {}
        if os.geteuid() == 0:  # PostgreSQL refuses to run as root.
            owner = {"user": "nobody", "cwd": self.folder}
            self.folder.parent.chmod(0o755)
            for path in self.folder, *self.folder.iterdir():
                shutil.chown(path, "nobody")
            if not all(parent.stat().st_mode & stat.S_IXOTH for parent in SERVERS.parents):
                programs = shutil.copytree(SERVERS, self.folder / "programs", symlinks=True)
        data = self.folder / "data"
        logins = ["-U", USER, "--auth-local=trust", "--auth-host=scram-sha-256"]
        call([programs / "bin/initdb", "-N", "-E", "UTF8", "--locale=C", *logins, data], **owner)  # type: ignore[arg-type]
        settings = [
            "fsync=off",
            "timezone=Asia/Shanghai",
            "ssl=on",
            f"ssl_cert_file={self.certificate}",
            f"ssl_key_file={self.folder}/server.key",
        ]
        place = ["-D", data, "-h", "127.0.0.1", "-p", str(self.port), "-k", self.folder]
        self.start([programs / "bin/postgres", *place, *(f"--{each}" for each in settings)], **owner)
        self.sql(f"ALTER USER {USER} PASSWORD '{PASSWORD}'")
        return self

    def client(self) -> list[Any]:
        login = f"host={self.folder} port={self.port} user={USER} dbname={self.name} "
        login += "client_encoding=UTF8 options=--timezone=UTC"
        return [SERVERS / "bin/psql", "-XqAt", "-F\t", "-Pnull=NULL", "-vON_ERROR_STOP=1", login]

    def blob(self, digits: str) -> str:
        return f"'\\x{digits}'"


class Odbc(Postgresql):
    """PostgreSQL, which edgemill reaches through its ODBC driver."""

    brand = "odbc"

    def url(self, port: int | None = None) -> str:
        place = f"Server=127.0.0.1;Port={port or self.port};Database={self.name}"
        return f"odbc:Driver={SERVERS}/lib/psqlodbcw.so;{place};UID={USER};BoolsAsChar=0"


class Mysql(Server):
    brand = "mysql"
    name = "mysql"

    def __enter__(self) -> Self:
        server: list[Any] = [
            SERVERS / "bin/mysqld",
            "--no-defaults",
            f"--datadir={self.folder}/data",
            "--innodb-redo-log-capacity=32M",
        ]
        server += ["--innodb-flush-method=nosync", "--innodb-doublewrite=0", "--performance-schema=0"]
        server += ["--user=root"] if os.geteuid() == 0 else []
        call([*server, "--initialize-insecure"])
        place = [
            "--bind-address=127.0.0.1",
            f"--port={self.port}",
            f"--socket={self.folder}/socket",
            "--mysqlx=0",
        ]
        tls = [f"--ssl-cert={self.certificate}", f"--ssl-key={self.folder}/server.key"]
        self.start(
            [*server, *place, *tls, "--skip-log-bin", "--default-time-zone=+08:00", "--local-infile=1"]
        )
        self.sql(f"CREATE USER {USER} IDENTIFIED BY '{PASSWORD}'; GRANT ALL ON *.* TO {USER}")
        return self

    def client(self) -> list[Any]:
        session = "--init-command=SET time_zone = '+00:00', sql_mode = 'ANSI_QUOTES,PIPES_AS_CONCAT', "
        session += "cte_max_recursion_depth = 1000000000"
        return [
            SERVERS / "bin/mysql",
            "--no-defaults",
            "-BNr",
            "-uroot",
            "--skip-password",
            "--default-character-set=utf8mb4",
            f"-S{self.folder}/socket",
            session,
            self.name,
        ]


BRANDS = {kind.brand: kind for kind in (Sqlite, Postgresql, Mysql, Odbc)}

"""Temporary servers on loopback, for the tests and the timing scripts."""

import itertools
import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import httpx
import psycopg

SERVER_USER = "nobody" if os.geteuid() == 0 else None  # PostgreSQL and PgBouncer refuse root


def find_free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def find_postgres_bin_directory() -> Path | None:
    """Return the directory of initdb and pg_ctl, which Debian does not put on the PATH."""
    initdb_path = shutil.which("initdb") or max(
        Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None
    )
    return Path(initdb_path).parent if initdb_path else None


class PostgresServer:
    def __init__(self, directory: Path) -> None:
        self.directory, self.port = directory, find_free_port()
        self._database_counter = itertools.count()

    def run_program(self, program: str, *arguments: str) -> None:
        bin_directory = find_postgres_bin_directory()
        assert bin_directory, f"Cannot run {program}: PostgreSQL is not installed."
        subprocess.run(
            [bin_directory / program, "-D", self.directory / "data", *arguments],
            user=SERVER_USER,
            cwd=self.directory,
            stdout=subprocess.DEVNULL,
            check=True,
        )

    def start(self) -> None:
        options = f"-p {self.port} -c listen_addresses=127.0.0.1 -k {self.directory}"
        self.run_program("pg_ctl", "-o", options, "-l", str(self.directory / "log"), "start")

    def stop(self, mode: str = "fast") -> None:
        self.run_program("pg_ctl", "-m", mode, "stop")

    @contextmanager
    def suspend_processes(self) -> Iterator[None]:
        """Suspend every process of the server with SIGSTOP. Its connections stay open."""
        with psycopg.connect(self.get_url()) as connection:
            query = "SELECT pid FROM pg_stat_activity WHERE pid <> pg_backend_pid()"
            pids = [pid for (pid,) in connection.execute(query)]
        pids.append(int((self.directory / "data/postmaster.pid").read_text().split()[0]))

        def send_signal(signal_number: int) -> None:
            for pid in pids:
                with suppress(ProcessLookupError):
                    os.kill(pid, signal_number)

        send_signal(signal.SIGSTOP)
        try:
            yield
        finally:
            send_signal(signal.SIGCONT)

    def get_url(self, database: str = "postgres", user: str = "postgres") -> str:
        return f"postgresql://{user}@127.0.0.1:{self.port}/{database}"

    def create_database(self, options: str = "") -> str:
        """Run CREATE DATABASE with the SQL clauses in `options`, and return the database's URL."""
        name = f"nogo{next(self._database_counter)}"
        with psycopg.connect(self.get_url(), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name} {options}".encode())
        return self.get_url(name)


@contextmanager
def run_postgres() -> Iterator[PostgresServer]:
    """Run a server with PostgreSQL's default settings, in a temporary directory."""
    with tempfile.TemporaryDirectory(prefix="nogo-postgres-") as directory:
        if SERVER_USER:
            shutil.chown(directory, SERVER_USER)
        server = PostgresServer(Path(directory))
        server.run_program(
            "initdb", "-A", "trust", "-U", "postgres", "-E", "UTF8", "--no-locale", "--no-sync"
        )
        server.start()
        try:
            yield server
        finally:
            server.stop("immediate")


def find_pgbouncer() -> str | None:
    return shutil.which("pgbouncer") or shutil.which("/usr/sbin/pgbouncer")


@contextmanager
def run_pgbouncer(server: PostgresServer, users: list[str]) -> Iterator[int]:
    """Yield the port of a pooler in transaction mode, which rotates its server connections."""
    port = find_free_port()
    auth_path, config_path = server.directory / f"{port}.users", server.directory / f"{port}.ini"
    auth_path.write_text("".join(f'"{user}" ""\n' for user in users))
    config_path.write_text(
        f"[databases]\n* = host=127.0.0.1 port={server.port}\n"
        f"[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {port}\nunix_socket_dir =\n"
        f"auth_type = trust\nauth_file = {auth_path}\n"
        "pool_mode = transaction\nserver_round_robin = 1\n"
    )
    command = [str(find_pgbouncer()), "--quiet", str(config_path)]
    with subprocess.Popen(command, user=SERVER_USER) as process:
        try:
            while process.poll() is None:
                with suppress(ConnectionError), socket.create_connection(("127.0.0.1", port)):
                    break
                time.sleep(0.02)
            yield port
        finally:
            process.kill()


@dataclass(frozen=True)
class Site:
    """A running HTTP server."""

    url: str
    process: "subprocess.Popen[bytes]"
    log_path: Path

    @property
    def pid(self) -> int:
        return self.process.pid


@contextmanager
def run_site(
    database_url: str, *arguments: str, command: list[str] | None = None
) -> Iterator[Site]:
    """Run `command` (default `nogo serve`) with --port and `arguments`. Yield after its warm-up."""
    port = find_free_port()
    site_url = f"http://127.0.0.1:{port}"
    command = command or [sys.executable, "-m", "nogo", "serve"]
    command = [*command, "--port", str(port), *arguments]
    environment = os.environ | {"NOGO_DATABASE_URL": database_url}
    with (
        tempfile.NamedTemporaryFile() as log_file,
        httpx.Client(timeout=60, trust_env=False) as client,
        subprocess.Popen(command, env=environment, stdout=log_file, stderr=log_file) as process,
    ):
        try:
            while process.poll() is None:
                with suppress(httpx.TransportError):
                    if "is starting" not in client.get(f"{site_url}/healthz").text:
                        break
                time.sleep(0.05)
            assert process.poll() is None, Path(log_file.name).read_text()
            yield Site(site_url, process, Path(log_file.name))
        finally:
            process.terminate()


def begin_request(
    site: Site, path: str, body: bytes | None = None, unsent_byte_count: int = 0
) -> socket.socket:
    """Send a request except its last `unsent_byte_count` bytes, and return the unread socket.

    The method is POST if there is a `body`, and GET otherwise.
    """
    url = httpx.URL(site.url)
    connection = socket.create_connection((url.host, url.port), timeout=60)
    method, body = ("GET", b"") if body is None else ("POST", body)
    headers = f"{method} {path} HTTP/1.1\r\nHost: localhost\r\nContent-Length: {len(body)}\r\n\r\n"
    connection.sendall(headers.encode() + body[: len(body) - unsent_byte_count])
    return connection

"""A real Postgres server of the tests' own, on loopback."""

import os
import shutil
import socket
import subprocess
import sys
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

PASSWORD = "p@ss:w/rd?#[ü] 100%"
# The server refuses to run as root.
AS_OWNER = {"user": "nobody"} if os.geteuid() == 0 else {}
QUICK_AND_UNSAFE = "fsync = off\nfull_page_writes = off\nshared_buffers = 32MB\n"


def programs():
    """The folder of the server's programs: on the path, Debian's, or the one `make test` fills."""
    debian = sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True)
    folders = [os.environ["PATH"], *debian, Path(sys.prefix, "postgres", "bin")]
    initdb = shutil.which("initdb", path=os.pathsep.join(map(str, folders)))
    return initdb and Path(initdb).resolve().parent


class Postgres:
    def __init__(self, folder):
        self.data = folder / "data"
        self._folder = folder
        self._numbers = count()
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]
        (folder / "password").write_text(PASSWORD, encoding="utf-8")
        if AS_OWNER:
            shutil.chown(folder, **AS_OWNER)
        login = "--username=cats", "--pwfile=password", "--auth-host=scram-sha-256"
        self._run("initdb", self.data, *login, "--no-sync", "--encoding=UTF8", "--locale=C")
        with (self.data / "postgresql.conf").open("a") as settings:
            settings.write(f"listen_addresses = '127.0.0.1'\nport = {self.port}\n")
            settings.write(f"unix_socket_directories = '{folder}'\n{QUICK_AND_UNSAFE}")
        self.start()
        # Hosts sort by a language's rules, and may have changed the default isolation.
        self.sql("CREATE DATABASE hosted TEMPLATE template0 LOCALE_PROVIDER icu ICU_LOCALE 'en'")
        self.sql("ALTER ROLE cats SET default_transaction_isolation = 'repeatable read'")

    def start(self):
        self._run("pg_ctl", "start", "-D", self.data, "--log", "log")

    def stop(self, mode="fast"):
        self._run("pg_ctl", "stop", "-D", self.data, "--mode", mode)

    @contextmanager
    def stopped(self, mode="fast"):
        """The mode "immediate" is a crash."""
        self.stop(mode)
        try:
            yield
        finally:
            self.start()

    def new_url(self, options="TEMPLATE hosted"):
        name = f"test{next(self._numbers)}"
        self.sql(f"CREATE DATABASE {name} {options}")
        return f"postgres://cats:{PASSWORD}@127.0.0.1:{self.port}/{name}"

    def sql(self, statement):
        place = "--host", self._folder, "--port", self.port, "--username=cats", "--dbname=postgres"
        self._run("psql", "--no-psqlrc", *place, "--command", statement)

    def _run(self, program, *arguments):
        ran = subprocess.run(
            [programs() / program, *map(str, arguments)],
            cwd=self._folder,
            env={"PATH": os.environ["PATH"]},
            capture_output=True,
            text=True,
            **AS_OWNER,
        )
        assert ran.returncode == 0, ran.stderr


@contextmanager
def running():
    # pytest's folders and TMPDIR may be closed to other users, or too deep for a socket's name.
    with TemporaryDirectory(prefix="whichcat-postgres-", dir="/tmp") as folder:
        server = Postgres(Path(folder))
        try:
            yield server
        finally:
            server.stop("immediate")


@pytest.fixture(scope="session")
def postgres():
    if not programs():
        pytest.skip("needs the Postgres server, which `make test` installs")
    with running() as server:
        yield server


if __name__ == "__main__":
    sys.exit(not programs())

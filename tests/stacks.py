"""The two stacks that an arena runs on: SQLite with the embedded broker, and PostgreSQL with Redis."""

import os
import re
import shutil
import socket
import subprocess
import tempfile
from contextlib import ExitStack, closing, contextmanager
from functools import cache, cached_property
from itertools import count
from pathlib import Path

from arena.store.database import Database
from arena.store.schema import migrate
from tests.harness import eventually

# The server ends, with the signal given, when stdin closes: so even if the tests are killed.
_TETHER = 'signal=$1; shift; exec 3<&0; "$@" & server=$!; (read _ <&3; kill -$signal $server) & wait $server'
_FAST_POSTGRES = ("fsync=off", "full_page_writes=off", "shared_buffers=32MB")


def _postgres_program(name):
    folders = sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True)
    return shutil.which(name, path=os.pathsep.join([*map(str, folders), os.environ["PATH"]]))


def missing_programs():
    found = {"PostgreSQL": _postgres_program("initdb"), "Redis": shutil.which("redis-server")}
    return [name for name, path in found.items() if not path]


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


class _Service:
    """A server on a free loopback port. It can be stopped, and started again on the same port."""

    def __init__(self, folder, **account):
        self.folder, self.port, self.process = folder, free_port(), None
        self._options = {"cwd": folder, "stderr": subprocess.STDOUT, "start_new_session": True, **account}

    def start(self):
        log = self.folder / "log"
        with log.open("ab") as output:
            command = ["sh", "-c", _TETHER, "sh", self.signal, *map(str, self.command())]
            self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=output, **self._options)
        eventually(lambda: self.process.poll() is not None or self.answers(), every=0.05)
        assert self.process.poll() is None, log.read_text()

    def answers(self):
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0

    def stop(self):
        if self.process:
            self.process.stdin.close()
            self.process.wait(30)

    @contextmanager
    def away(self):
        self.stop()
        try:
            yield
        finally:
            self.start()


class Postgres(_Service):
    signal = "QUIT"  # An immediate shutdown, which is as good as a crash.

    def __init__(self, folder):
        account = {"user": "postgres", "group": "postgres", "extra_groups": []} if os.geteuid() == 0 else {}
        if account:
            shutil.chown(folder, "postgres")
        super().__init__(folder, **account)
        initdb = [_postgres_program("initdb"), "data", "-U", "arena", "-A", "trust", "-E", "UTF8", "--no-locale", "-N"]
        subprocess.run(initdb, check=True, stdout=subprocess.DEVNULL, **self._options)

    def command(self):
        # Commits must outlive the crashes that tests cause, but need not outlive the machine's.
        settings = ["listen_addresses=127.0.0.1", "unix_socket_directories=", "max_connections=300", *_FAST_POSTGRES]
        return [_postgres_program("postgres"), "-D", "data", "-p", self.port, *(f"--{each}" for each in settings)]

    def url(self, name):
        return f"postgresql://arena@127.0.0.1:{self.port}/{name}"

    def execute(self, statement):
        import psycopg

        with psycopg.connect(self.url("postgres"), autocommit=True) as connection:
            return connection.execute(statement).rowcount

    def answers(self):
        import psycopg

        try:
            return self.execute("SELECT 1")
        except psycopg.OperationalError:
            return False

    def drop_connections(self):
        """Return how many there were."""
        return self.execute("SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname LIKE 'arena%'")


class Redis(_Service):
    signal = "KILL"

    def command(self):
        return ["redis-server", "--bind", "127.0.0.1", "--port", self.port, "--save", "", "--databases", 1024]


class Nginx(_Service):
    """Set `server` to a server block that listens on `port`, and then start it."""

    signal, server = "TERM", ""

    def flags(self, port):
        """Return the flags of an arena that stands behind it, with its site on that port."""
        public = f"localhost:{self.port}"
        return ["--port", port, "--public-url", f"https://{public}/", "--public-grpc", f"grpcs://{public}"]

    def configure_as_documented(self, certificate, port, grpc):
        page = Path(__file__).parents[1] / "docs" / "operations.md"
        [self.server] = re.findall(r"```nginx\n(.*?)```", page.read_text(), re.DOTALL)
        for documented, here in {
            "listen 443": f"listen 127.0.0.1:{self.port}",
            "/etc/arena/fullchain.pem": certificate,
            "/etc/arena/privkey.pem": certificate.with_name("key.pem"),
            "127.0.0.1:8420": f"127.0.0.1:{port}",
            "127.0.0.1:8421": grpc,
        }.items():
            assert documented in self.server
            self.server = self.server.replace(documented, str(here))

    def command(self):
        temp = " ".join(f"{kind}_temp_path {kind};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
        http = f"http {{ access_log off; {temp}\n{self.server}\n}}"
        (self.folder / "nginx.conf").write_text(f"daemon off; master_process off; pid pid; events {{}} {http}")
        return ["nginx", "-p", self.folder, "-c", "nginx.conf", "-e", "stderr"]


def _create_tables(url):
    with closing(Database(url)) as database:
        migrate(database)


@cache
def _sqlite_with_tables():
    with tempfile.TemporaryDirectory() as folder:
        _create_tables(f"sqlite:///{folder}/arena.db")
        return Path(folder, "arena.db").read_bytes()


class Embedded:
    name, scaled = "embedded", False

    def settings(self):
        return {}

    def settings_with_tables(self, home):
        """Copy in a database that is migrated already, as migrating takes longer than most tests."""
        home.mkdir(mode=0o700, exist_ok=True)
        (home / "arena.db").write_bytes(_sqlite_with_tables())
        return {}


class Scaled:
    name, scaled = "scaled", True

    def __init__(self, postgres, redis):
        self.postgres, self.redis = postgres, redis
        self._numbers = count(1)

    @cached_property
    def _template(self):
        self.postgres.execute("CREATE DATABASE migrated")
        _create_tables(self.postgres.url("migrated"))
        return "migrated"

    def settings_with_tables(self, _home):
        return self.settings(self._template)

    def settings(self, template="template1"):
        """Return the settings of an empty database and an empty broker."""
        number = next(self._numbers)
        self.postgres.execute(f"CREATE DATABASE arena{number} TEMPLATE {template}")
        return {
            "database_url": self.postgres.url(f"arena{number}"),
            "broker_url": f"redis://127.0.0.1:{self.redis.port}/{number}",
        }


@contextmanager
def scaled_stack():
    with ExitStack() as cleanup:
        services = []
        for kind in (Postgres, Redis):
            folder = cleanup.enter_context(tempfile.TemporaryDirectory(prefix=f"{kind.__name__.lower()}-"))
            services.append(kind(Path(folder)))
            cleanup.callback(services[-1].stop)
            services[-1].start()
        yield Scaled(*services)

"""Real servers on loopback, each started once and only for the tests that ask for it."""

import contextlib
import json
import logging
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import uuid
from pathlib import Path

import pytest

import seetell  # noqa: F401  (turns the libraries' telemetry off)

ROOT = Path(__file__).parent.parent
BIN = Path(sys.executable).parent

# No test may reach a real account, a metadata address or somebody's own Ray.
for name in [
    name for name in os.environ if name.startswith("AWS_") or name in ("RAY_ADDRESS", "RAY_API_SERVER_ADDRESS")
]:
    del os.environ[name]
os.environ.update(
    AWS_ACCESS_KEY_ID="testing",
    AWS_SECRET_ACCESS_KEY="testing",
    AWS_DEFAULT_REGION="us-east-1",
    AWS_EC2_METADATA_DISABLED="true",
    AWS_CONFIG_FILE=os.devnull,
    AWS_SHARED_CREDENTIALS_FILE=os.devnull,
)
# Ray's own limits on starting up are too short for a busy machine.
os.environ.update(
    RAY_DASHBOARD_STARTUP_TIMEOUT_S="600",
    RAY_DASHBOARD_SUBPROCESS_MODULE_WAIT_READY_TIMEOUT="600",
    RAY_worker_register_timeout_seconds="600",
    RAY_raylet_start_wait_time_s="300",
    RAY_agent_register_timeout_ms="600000",
)


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


S3_PORT = free_port()  # chosen now, so that Ray's nodes know it whichever server starts first
os.environ["AWS_ENDPOINT_URL"] = f"http://127.0.0.1:{S3_PORT}"


@pytest.fixture(scope="session")
def s3():
    """A boto3 client of moto's S3 server, at which the AWS variables of this process and its children point.

    Each function in `s3.faults` sees every request's method and path, and may return a status and an error code.
    """
    import threading

    import boto3
    from moto.server import DomainDispatcherApplication, create_backend_app
    from werkzeug import Request, Response
    from werkzeug.serving import make_server

    moto, faults = DomainDispatcherApplication(lambda _: create_backend_app("s3")), []

    def application(environ, respond):
        request = Request(environ)
        for fault in list(faults):
            if refusal := fault(request.method, request.path):
                request.get_data()
                body = f"<Error><Code>{refusal[1]}</Code><Message>Injected</Message></Error>"
                return Response(body, refusal[0])(environ, respond)
        return moto(environ, respond)

    logging.getLogger("werkzeug").setLevel(logging.ERROR)
    server = make_server("127.0.0.1", S3_PORT, application, threaded=True)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    client = boto3.client("s3")
    client.faults = faults
    yield client
    server.shutdown()


@pytest.fixture
def bucket(s3):
    """The name of a new, empty bucket."""
    name = f"test-{uuid.uuid4().hex[:12]}"
    s3.create_bucket(Bucket=name)
    yield name
    s3.faults.clear()


class RayCluster:
    """Two nodes and the job server, started in the checkout as `cluster.yaml` does."""

    CPUS = 4  # logical, a node

    def __init__(self):
        from seetell.jobs.cluster import private_settings

        self.folder = tempfile.mkdtemp(prefix="ray-")  # short, because sockets' paths are limited
        with private_settings():
            from ray.cluster_utils import Cluster

            self.nodes = Cluster()
        port = free_port()
        self.add_node(
            include_dashboard=True,
            dashboard_host="127.0.0.1",
            dashboard_port=port,
            # No idle workers to import Ray for nothing, and none that a busy machine starves.
            _system_config={
                "enable_worker_prestart": False,
                "prestart_worker_first_driver": False,
                "worker_niceness": 0,
            },
        )
        self.worker = self.add_node()
        self.address, self.url = self.nodes.address, f"http://127.0.0.1:{port}"
        # For a child process that is to join this cluster, as in `subprocess.run(..., env=cluster.env)`.
        self.env = os.environ | {"RAY_ADDRESS": self.address}

    def add_node(self, **options):
        from seetell.jobs.cluster import private_settings

        with private_settings(), contextlib.chdir(ROOT), pytest.MonkeyPatch.context() as patch:
            patch.setenv("PATH", str(BIN), prepend=os.pathsep)  # so that a job's `python` is this one
            patch.setenv("RAY_TMPDIR", self.folder)  # Ray notes its address there, for the job server to hand on.
            # Nodes that shared this folder would unpack a job's --working-dir over each other's copy.
            options["runtime_env_dir_name"] = f"runtime_resources_{uuid.uuid4().hex[:6]}"
            return self.nodes.add_node(num_cpus=self.CPUS, dashboard_agent_listen_port=free_port(), **options)

    @contextlib.contextmanager
    def worker_dead(self):
        """Kill the second node, as a cloud does a spot machine, and start another afterwards."""
        self.nodes.remove_node(self.worker, allow_graceful=False)
        try:
            yield
        finally:
            self.worker = self.add_node()

    @contextlib.contextmanager
    def start(self, *args, working_dir=None, env=None, name=None):
        """The process of `ray job submit -- ARGS`, still running. `env` is for the job's driver and workers."""
        command = [BIN / "ray", "job", "submit", "--address", self.url]
        command += ["--working-dir", working_dir] if working_dir else []
        command += ["--runtime-env-json", json.dumps({"env_vars": env})] if env else []
        command += ["--submission-id", name] if name else []
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        with subprocess.Popen([*command, "--", *map(str, args)], cwd=ROOT, **pipes) as process:
            try:
                yield process
            finally:
                process.kill()

    def submit(self, *args, timeout=600, **options):
        """`ray job submit -- ARGS`, finished. `stdout` has the job's log; `returncode` is 0 if it succeeded, else 1."""
        with self.start(*args, **options) as process:
            log, _ = process.communicate(timeout=timeout)
        return subprocess.CompletedProcess(process.args, process.returncode, log)

    def close(self):
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("RAY_TMPDIR", self.folder)  # Ray deletes the address that is noted there.
            self.nodes.shutdown()
        shutil.rmtree(self.folder, ignore_errors=True)


@pytest.fixture(scope="session")
def cluster():
    ray_cluster = RayCluster()
    yield ray_cluster
    ray_cluster.close()


@pytest.fixture(scope="session")
def submit(cluster):
    """As in `submit("python", "jobs/extract.py", source, "--out", destination, working_dir=".")`."""
    return cluster.submit

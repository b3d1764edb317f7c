"""One `seetell serve` for a file of tests, one browser for all, and quick servers without Ray for single tests."""

import os
import shutil
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path

import psutil
import pytest
import requests

from seetell.serve.guard import Access, digest
from seetell.serve.listening import listen
from seetell.serve.options import Options
from seetell.serve.review.destination import open_for_uploads
from seetell.serve.review.server import plain_server
from seetell.settings import Settings
from tests.conftest import free_port
from tests.serve.browsing import PATIENCE
from tests.serve.samples import extracted

# Serve kills a proxy that is slow to start, as on a busy machine. Any Ray that starts from here on inherits these.
os.environ.update(RAY_SERVE_PROXY_READY_CHECK_TIMEOUT_S="600", RAY_SERVE_PROXY_HEALTH_CHECK_TIMEOUT_S="600")


class Server:
    KEY, QUEUE, MAX_BYTES, BUCKET = "a-key-for-these-tests", 6, 1_000_000, "served"

    def __init__(self, folder):
        self.allowed, self.port, self.output = folder / "allowed", free_port(), folder / "output"
        self.allowed.mkdir()
        self.kept = str(folder / "kept")
        self.url, self.ray_folder = f"http://127.0.0.1:{self.port}", tempfile.mkdtemp(prefix="ray-")
        command = [sys.executable, "-m", "seetell", "serve", "--port", self.port, "--queue", self.QUEUE]
        command += ["--allow", self.allowed, "--allow", f"s3://{self.BUCKET}/open"]
        command += ["--keep", self.kept]
        command += ["--max-megabytes", self.MAX_BYTES / 1e6, "--max-replicas", 2]
        env = os.environ | {"SEETELL_API_KEY": self.KEY, "RAY_TMPDIR": self.ray_folder, "RAY_worker_niceness": "0"}
        with self.output.open("w") as output:
            self.process = subprocess.Popen(list(map(str, command)), cwd=folder, env=env, stdout=output, stderr=output)

    def until(self, condition):
        end = time.monotonic() + 600
        while not (found := condition()):
            assert self.process.poll() is None and time.monotonic() < end, self.output.read_text()
            time.sleep(0.4)
        return found

    def request(self, method, path, headers=None, **options):
        headers = {"Authorization": f"Bearer {self.KEY}"} | (headers or {})
        return requests.request(method, self.url + path, headers=headers, timeout=240, **options)

    def get(self, path, **options):
        return self.request("GET", path, **options)

    def post(self, path, **options):
        return self.request("POST", path, **options)

    def upload(self, data, route="extract", name="receipt.pdf", **fields):
        return self.post(f"/v1/{route}", files={"file": (name, data)}, data=fields)

    def processes(self, title=""):
        found = []
        for process in psutil.Process(self.process.pid).children(recursive=True):
            try:
                found += [process] * (title in " ".join(process.cmdline()))
            except psutil.NoSuchProcess:
                continue
        return found

    def logs(self):
        files = [self.output, *Path(self.ray_folder).glob("ray/session_latest/logs/**/*")]
        return b"".join(file.read_bytes() for file in files if file.is_file())

    def close(self):
        self.process.terminate()
        self.process.wait(120)
        shutil.rmtree(self.ray_folder, ignore_errors=True)


@pytest.fixture(scope="module")
def server(tmp_path_factory, s3):
    s3.create_bucket(Bucket=Server.BUCKET)
    started = Server(tmp_path_factory.mktemp("serve"))
    try:
        started.until(lambda: started.url in started.output.read_text())
        yield started
    finally:
        started.close()
    assert started.process.returncode == 0, started.output.read_text()


@pytest.fixture
def serve():
    """Starts the server of `seetell review` in a thread, and gives its address. With no store it keeps nothing."""
    running = []

    def start(store=None, key=None, **options):
        options = Options(keep=store and store.destination.root, **{"queue": 16} | options)
        started, listening = plain_server(options, Access(key and digest(key), True), store), listen("127.0.0.1", 0)
        running.append((started, thread := threading.Thread(target=started.run, args=[[listening]])))
        thread.start()
        return f"http://127.0.0.1:{listening.getsockname()[1]}/"

    yield start
    for started, thread in running:
        started.should_exit = started.force_exit = True
        thread.join()


class Books:
    """A destination to review."""

    def __init__(self, root):
        self.root, self.store = str(root), open_for_uploads(str(root), Settings())

    def add(self, name, data, **findings):
        """See `extracted`. Returns the document's id."""
        return self.store.add(name, data, [extracted(name, data, **findings)])[0].id

    def result(self, id):
        return self.store.get(id).result

    def states(self):
        return [row["state"] for row in self.store.search(sort="source").rows]


@pytest.fixture
def books(tmp_path):
    return Books(tmp_path / "books")


@pytest.fixture(scope="session")
def browser():
    from playwright.sync_api import sync_playwright

    path = os.environ.get("CHROMIUM") or shutil.which("chromium")
    assert path, "The page's tests need Chromium: put `chromium` on PATH, or its path in CHROMIUM."
    quiet = ["--disable-gpu", "--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=path, args=quiet) as chromium:
        yield chromium


@pytest.fixture
def page(browser):
    """A tab with nothing stored. A script's error, or a request to another machine, fails the test."""
    faults, asked = [], []
    with browser.new_context(viewport={"width": 1300, "height": 800}) as context:
        context.set_default_timeout(PATIENCE)
        context.on("weberror", lambda error: faults.append(error.error))
        context.on("console", lambda line: "Content Security" in line.text and faults.append(line.text))
        context.on("request", lambda request: asked.append(request.url))
        yield context.new_page()
    assert not faults
    assert all(url.startswith(("http://127.0.0.1:", "file:", "data:", "blob:")) for url in asked)

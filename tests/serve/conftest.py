"""One `seetell serve` and one browser, for all the tests here."""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil
import pytest
import requests

from tests.conftest import free_port


class Server:
    KEY, QUEUE, MAX_BYTES, BUCKET = "a-key-for-these-tests", 6, 1_000_000, "served"

    def __init__(self, folder):
        self.allowed, self.port, self.output = folder / "allowed", free_port(), folder / "output"
        self.allowed.mkdir()
        self.url, self.ray_folder = f"http://127.0.0.1:{self.port}", tempfile.mkdtemp(prefix="ray-")
        command = [sys.executable, "-m", "seetell", "serve", "--port", self.port, "--queue", self.QUEUE]
        command += ["--allow", self.allowed, "--allow", f"s3://{self.BUCKET}/open"]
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


@pytest.fixture(scope="session")
def server(tmp_path_factory, s3):
    s3.create_bucket(Bucket=Server.BUCKET)
    started = Server(tmp_path_factory.mktemp("serve"))
    try:
        started.until(lambda: started.url in started.output.read_text())
        yield started
    finally:
        started.close()
    assert started.process.returncode == 0, started.output.read_text()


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
    with browser.new_context(viewport={"width": 1200, "height": 800}) as context:
        context.set_default_timeout(120_000)
        tab = context.new_page()
        tab.on("pageerror", lambda error: faults.append(error))
        tab.on("console", lambda line: "Content Security" in line.text and faults.append(line.text))
        tab.on("request", lambda request: asked.append(request.url))
        yield tab
    assert not faults
    assert all(url.startswith(("http://127.0.0.1:", "file:", "data:", "blob:")) for url in asked)

"""serve/config.yaml on a cluster of two nodes."""

import subprocess
import time
from contextlib import suppress

import pytest
import requests
import yaml

from seetell.jobs import bulk
from tests.conftest import BIN, ROOT, free_port
from tests.serve.samples import TOTAL, receipt

KEY = "a-key-for-these-tests"


def until(url, is_ready):
    end = time.monotonic() + 400
    while time.monotonic() < end:
        with suppress(requests.ConnectionError):
            response = requests.get(url, headers={"X-API-Key": KEY}, timeout=240)
            if response.ok and is_ready(response.json()):
                return response.json()
        time.sleep(0.5)
    raise TimeoutError(url)


@pytest.mark.slow
def test_the_configuration_deploys_and_runs_a_batch_from_s3(cluster, s3, bucket, tmp_path):
    config, port = yaml.safe_load((ROOT / "serve/config.yaml").read_text()), free_port()
    config["http_options"] = {"host": "127.0.0.1", "port": port}
    (app,) = config["applications"]
    app["args"] |= {"allow": [f"s3://{bucket}/"], "max_replicas": 2}
    app["runtime_env"] = {"env_vars": {"SEETELL_API_KEY": KEY}}  # the nodes were started without it
    (tmp_path / "config.yaml").write_text(yaml.safe_dump(config))
    s3.put_object(Bucket=bucket, Key="in/a.pdf", Body=receipt())
    url, order = f"http://127.0.0.1:{port}", {"source": f"s3://{bucket}/in/", "out": f"s3://{bucket}/out/"}

    subprocess.run([BIN / "serve", "deploy", tmp_path / "config.yaml", "--address", cluster.url], check=True)
    try:
        until(f"{url}/health", bool)
        assert requests.post(f"{url}/v1/batches", json=order, timeout=240).status_code == 401
        started = requests.post(f"{url}/v1/batches", json=order, headers={"X-API-Key": KEY}, timeout=240)
        summary = until(url + started.headers["Location"], lambda batch: batch["state"] != "running")
    finally:
        subprocess.run([BIN / "serve", "shutdown", "--yes", "--address", cluster.url], check=True)
    assert (summary["state"], summary["done"]) == ("finished", 1)
    assert [result.fields["total"].value for result in bulk.results(order["out"])] == [TOTAL]

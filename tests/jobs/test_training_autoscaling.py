"""Training on a cluster like cluster.yaml's, whose GPU nodes start only when work asks for them."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from seetell.core import storage
from seetell.jobs.cluster import private_settings
from tests.conftest import ROOT, free_port
from tests.novels import write_novels


@pytest.fixture
def autoscaling(monkeypatch):
    """A head without GPUs, whose autoscaler may start a node with a logical GPU, as local processes.

    It gives the environment of a job on that head. Ray's own AutoscalingCluster would stop every Ray on the machine.
    """
    folder, port = Path(tempfile.mkdtemp(prefix="ray-")), free_port()
    with private_settings(), monkeypatch.context() as patch:
        from ray.autoscaler._private.fake_multi_node.node_provider import FAKE_HEAD_NODE_ID, FAKE_HEAD_NODE_TYPE
        from ray.cluster_utils import Cluster

        config = {
            "cluster_name": "test",
            "max_workers": 1,
            "provider": {
                # By its class, since Ray's wheel lacks the file of defaults that the type "fake_multinode" reads.
                "type": "external",
                "module": "ray.autoscaler._private.fake_multi_node.node_provider.FakeMultiNodeProvider",
                "gcs_address": f"127.0.0.1:{port}",
                "launch_multiple": True,
                "use_node_id_as_ip": True,
                "disable_node_updaters": True,
                "disable_launch_config_check": True,
            },
            "auth": {},
            "file_mounts": {},
            "cluster_synced_files": [],
            **{f"{step}_commands": [] for step in ("setup", "head_setup", "worker_setup")},
            "head_node_type": FAKE_HEAD_NODE_TYPE,
            "available_node_types": {
                FAKE_HEAD_NODE_TYPE: {"resources": {"CPU": 2}, "node_config": {}, "max_workers": 0},
                "gpu": {
                    "resources": {"CPU": 2, "GPU": 1, "object_store_memory": 100 << 20},
                    "node_config": {},
                    "max_workers": 1,
                },
            },
        }
        home = Path.home()  # the private one
        (file := home / "ray_bootstrap_config.yaml").write_text(json.dumps(config))
        for name in "RAY_FAKE_CLUSTER", "RAY_enable_autoscaler_v2", "AUTOSCALER_UPDATE_INTERVAL_S":
            patch.setenv(name, "1")
        for name in "RAY_CLOUD_INSTANCE_ID", "RAY_OVERRIDE_NODE_ID_FOR_TESTING":
            patch.setenv(name, FAKE_HEAD_NODE_ID)
        patch.setenv("RAY_TMPDIR", str(folder))
        nodes = Cluster()
        head = nodes.add_node(
            num_cpus=2, num_gpus=0, include_dashboard=False, gcs_server_port=port,
            autoscaling_config=str(file), dashboard_agent_listen_port=free_port(),
            _system_config={"enable_autoscaler_v2": True, "enable_worker_prestart": False, "worker_niceness": 0},
        )  # fmt: skip
    try:
        yield os.environ | {"RAY_ADDRESS": nodes.address, "HOME": str(home)}
    finally:
        monitor = psutil.Process(head.all_processes["monitor"][0].process.pid)
        for process in monitor, *monitor.children(recursive=True):  # the nodes that it started
            with suppress(psutil.NoSuchProcess):
                process.kill()
        monkeypatch.setenv("RAY_TMPDIR", str(folder))  # Ray deletes the address that is noted there.
        nodes.shutdown()
        shutil.rmtree(folder, ignore_errors=True)


@pytest.mark.slow
def test_training_starts_the_gpu_node_and_writes_under_seetell_runs(autoscaling, bucket, tmp_path):
    command = [sys.executable, "jobs/pretrain.py", "--model", "marks", "--preset", "debug", "--steps", "1"]
    command += ["--data", f"novels={write_novels(tmp_path)}"]
    env = autoscaling | {"SEETELL_RUNS": f"s3://{bucket}/runs/"}
    done = subprocess.run(command, cwd=ROOT, env=env, capture_output=True, text=True, timeout=900)
    assert done.returncode == 0 and "Workers: 1 on GPUs" in done.stdout + done.stderr, done.stdout + done.stderr
    out = json.loads(next(line for line in done.stdout.splitlines() if line.startswith('{"out"')))["out"]
    assert out.startswith(f"s3://{bucket}/runs/marks-debug-") and storage.find(f"{out}/marks.onnx")

import json
import os
import re
from importlib.util import find_spec
from pathlib import Path
from types import SimpleNamespace

import jsonschema
import pytest
import yaml

from seetell.core.errors import UsageError
from seetell.jobs.cluster import anchored, connect, cpu_limit, lasting, on_cpu_nodes, private_settings
from seetell.settings import Settings
from tests.conftest import ROOT

CONFIG = yaml.safe_load((ROOT / "cluster.yaml").read_text())


def test_cluster_yaml_fits_rays_schema():
    schema = Path(find_spec("ray").origin).with_name("autoscaler") / "ray-schema.json"
    jsonschema.validate(CONFIG, json.loads(schema.read_text()))


def test_the_cluster_opens_no_port_of_its_own_and_costs_only_its_head_when_idle():
    assert "security_group" not in CONFIG["provider"]  # so Ray's applies: SSH, and the nodes among themselves
    assert CONFIG["auth_mode"] == "token" and "--dashboard-host=127.0.0.1" in CONFIG["head_start_ray_commands"][-1]
    assert not any(kind.get("min_workers") for kind in CONFIG["available_node_types"].values())


def test_every_node_starts_ray_in_the_mounted_checkout_without_the_launchers_one_thread():
    (checkout,) = CONFIG["file_mounts"]
    for commands in CONFIG["head_start_ray_commands"], CONFIG["worker_start_ray_commands"]:
        assert re.search(f"cd {checkout} && .*unset OMP_NUM_THREADS && ray start", commands[-1])


def test_a_private_ray_has_a_home_that_stops_its_probes_and_keeps_the_users_aws_settings(tmp_path, monkeypatch):
    (tmp_path / ".aws").mkdir()
    (tmp_path / ".aws/config").write_text("[default]")
    monkeypatch.setenv("HOME", str(tmp_path))
    with private_settings():
        assert (Path.home() / "ray_bootstrap_config.yaml").exists()
        assert (Path.home() / ".aws/config").read_text() == "[default]"
    assert os.environ["HOME"] == str(tmp_path) and os.listdir(tmp_path) == [".aws"]


def test_a_lasting_destination_is_absolute_and_left_clean(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert lasting("runs/a/") == str(tmp_path / "runs/a") and not os.listdir("runs/a")
    with pytest.raises(UsageError, match="would vanish"):
        lasting("session/runtime_resources/working_dir_files/_ray_pkg_1/out")


def test_workers_get_a_models_folder_by_its_whole_path_and_a_name_as_it_is(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in "ours", "marks":
        (tmp_path / name).mkdir()
    ours = str(tmp_path / "ours")
    assert anchored(Settings(model="ours", learn_from="ours")) == Settings(model=ours, learn_from=ours)


def launched(cpus):
    """The workers that Ray's own scheduler starts under cluster.yaml for a demand of so many CPUs."""
    from ray.autoscaler.v2.scheduler import NodeTypeConfig, ResourceDemandScheduler, SchedulingRequest
    from ray.autoscaler.v2.utils import ResourceRequestUtil as Requests
    from ray.core.generated.autoscaler_pb2 import ClusterResourceConstraint

    types = {
        name: NodeTypeConfig(name, 0, each["max_workers"], resources=each["resources"])
        for name, each in CONFIG["available_node_types"].items()
        if name != "head"
    }
    demand = ClusterResourceConstraint(resource_requests=Requests.group_by_count([Requests.make({"CPU": 1})] * cpus))
    request = SchedulingRequest(True, types, CONFIG["max_workers"], cluster_resource_constraints=[demand])
    return {each.instance_type: each.count for each in ResourceDemandScheduler().schedule(request).to_launch}


def test_the_most_that_a_job_asks_for_starts_every_cpu_machine_and_no_gpu(tmp_path, monkeypatch):
    import ray.data

    (tmp_path / "ray_bootstrap_config.yaml").write_text(json.dumps(CONFIG))
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("RAY_ADDRESS", "127.0.0.1:6379")
    monkeypatch.setattr(ray, "cluster_resources", lambda: {"CPU": 2})
    options = on_cpu_nodes(SimpleNamespace(context=ray.data.DataContext())).context.execution_options
    beyond_the_head = int(options.resource_limits.cpu) - 2
    assert launched(beyond_the_head) == {"cpu": 20} and "gpu" in launched(beyond_the_head + 1)
    assert cpu_limit({}) is None


def test_a_job_server_as_the_address_and_a_ray_that_cannot_start_are_refused_plainly(monkeypatch):
    monkeypatch.setenv("RAY_ADDRESS", "http://127.0.0.1:8265")
    with pytest.raises(UsageError, match="unset RAY_ADDRESS"):
        connect()
    monkeypatch.delenv("RAY_ADDRESS")
    monkeypatch.setattr("ray.is_initialized", lambda: False)
    monkeypatch.setattr("ray.init", lambda **_: int("no room\nfor sockets"))
    with pytest.raises(UsageError, match=r"^Ray cannot be started: invalid literal"):
        connect()

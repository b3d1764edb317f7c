import json
import os
import re
from importlib.util import find_spec
from pathlib import Path

import jsonschema
import pytest
import yaml

from seetell.core.errors import UsageError
from seetell.jobs.cluster import anchored, lasting, private_settings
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


def test_every_node_starts_ray_in_the_mounted_checkout():
    (checkout,) = CONFIG["file_mounts"]
    for commands in CONFIG["head_start_ray_commands"], CONFIG["worker_start_ray_commands"]:
        assert re.search(f"cd {checkout} && .*ray start", commands[-1])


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
    for name in "ours", "reader":
        (tmp_path / name).mkdir()
    assert anchored(Settings(model="ours")) == Settings(model=str(tmp_path / "ours"), reader="reader")

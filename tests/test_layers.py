"""Imports go one way: core <- datasets <- models <- Extractor <- jobs <- serve <- cli."""

import ast
import subprocess
import sys
import zipfile
from pathlib import Path
from shutil import copytree, ignore_patterns

import pytest

ROOT = Path(__file__).parent.parent
LAYERS = ["core", "datasets", "models", "settings", "extractor", "command", "jobs", "serve", "cli", "__main__"]
FOLDERS = ["seetell", "datasets", "models", "jobs", "serve"]


def layer_of(file):
    first, *rest = file.relative_to(ROOT).with_suffix("").parts
    return rest[0] if first == "seetell" else first


def imports(file):
    for node in ast.walk(ast.parse(file.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".") for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from ([*node.module.split("."), alias.name.lower()] for alias in node.names)


@pytest.fixture(scope="module")
def edges():
    files = [file for folder in FOLDERS for file in (ROOT / folder).rglob("*.py") if layer_of(file) != "__init__"]
    return [(file, layer_of(file), parts) for file in files for parts in imports(file)]


def test_no_layer_imports_a_later_one(edges):
    ours = [(file, layer, parts[1]) for file, layer, parts in edges if parts[0] == "seetell"]
    assert len(ours) > 100
    assert [(file, used) for file, layer, used in ours if LAYERS.index(used) > LAYERS.index(layer)] == []


def test_only_jobs_and_serve_import_ray(edges):
    assert {layer for _, layer, parts in edges if parts[0] == "ray"} == {"jobs", "serve"}


def test_the_top_folders_are_imported_only_through_the_package(edges):
    assert [file for file, _, parts in edges if parts[0] in FOLDERS[1:]] == []
    assert not (ROOT / "datasets/__init__.py").exists()
    assert not {file.stem for file in (ROOT / "jobs").iterdir()} & sys.stdlib_module_names


def test_the_wheel_is_whole_even_from_a_checkout_without_symlinks(tmp_path):
    source = tmp_path / "source"
    for folder in FOLDERS:
        copytree(
            ROOT / folder, source / folder, ignore=ignore_patterns("__pycache__", *FOLDERS[1:] * (folder == "seetell"))
        )
    files = {file.relative_to(source).as_posix() for file in source.rglob("*") if file.is_file()}
    for name in "pyproject.toml", "README.md", "LICENSE":
        (source / name).write_bytes((ROOT / name).read_bytes())
    subprocess.run(
        [sys.executable, "-m", "build", "--wheel", "--no-isolation", source], check=True, capture_output=True
    )
    packed = set(zipfile.ZipFile(next((source / "dist").iterdir())).namelist())
    assert {file if file.startswith("seetell/") else f"seetell/{file}" for file in files} <= packed

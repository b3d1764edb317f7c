"""The top folders install as one package. `make lint` checks the layers within it."""

import ast
import subprocess
import sys
import zipfile
from pathlib import Path
from shutil import copytree, ignore_patterns

ROOT = Path(__file__).parent.parent
FOLDERS = ["seetell", "datasets", "models", "jobs", "serve"]


def imports(file):
    for node in ast.walk(ast.parse(file.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".") for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from ([*node.module.split("."), alias.name.lower()] for alias in node.names)


def test_the_top_folders_are_imported_only_through_the_package():
    files = [file for folder in FOLDERS for file in (ROOT / folder).rglob("*.py")]
    assert [file for file in files for parts in imports(file) if parts[0] in FOLDERS[1:]] == []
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

"""Finding a model's folder, and running its ONNX files."""

import os
import re
from pathlib import Path
from typing import Any

import numpy as np

from seetell.core.errors import UsageError

SHIPPED = Path(__file__).parent


def locate(model: str) -> Path:
    """The folder of a built-in model's name, of a path, or of a Hugging Face id."""
    package = model.replace("-", "_")
    if package.isidentifier() and (SHIPPED / package / "weights").is_dir():
        return SHIPPED / package / "weights"
    if Path(model).is_dir():
        return Path(model)
    # `runs/mine` may be a mistyped folder, whose name must not leave the machine.
    if re.fullmatch(r"\w[\w.-]*/\w[\w.-]*", model) and not Path(model).parent.exists():
        from huggingface_hub import snapshot_download

        try:
            return Path(snapshot_download(model))
        except OSError as error:
            raise UsageError(f"{model!r} is no folder, and the hub did not give it: {error}") from error
    raise UsageError(f"{model!r} is not a built-in model, a folder or a hub id.")


def cores() -> int:
    """The threads that one call may use. Ray sets OMP_NUM_THREADS to a worker's share."""
    granted = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(granted, int(os.environ.get("OMP_NUM_THREADS") or 8))


class Network:
    """One ONNX file, on a GPU where the installed runtime has one."""

    def __init__(self, path: Path) -> None:
        import onnxruntime

        if not path.is_file():
            raise UsageError(f"{path.parent} has no {path.name}, so the model is incomplete.")
        data = path.read_bytes()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads, options.log_severity_level = cores(), 3
        options.enable_mem_pattern = False  # it would keep a plan for each of the many input sizes
        options.add_session_config_entry("session.force_spinning_stop", "1")
        offered = onnxruntime.get_available_providers()
        providers = [name for name in ("CUDAExecutionProvider", "CPUExecutionProvider") if name in offered]
        self._session = onnxruntime.InferenceSession(data, options, providers)

    def __call__(self, **inputs: np.ndarray) -> list[Any]:
        return self._session.run(None, inputs)

"""Typed fields and line items from receipts and invoices, each with its polygon and a confidence."""

import os
from typing import TYPE_CHECKING, Any

# These libraries report usage or probe their hubs unless told otherwise, and read the switch on import.
os.environ.update(
    RAY_USAGE_STATS_ENABLED="0",
    RAY_USAGE_STATS_REPORT_URL="disabled:",
    ORT_DISABLE_TELEMETRY="1",
    OPENVINO_TELEMETRY_OPTOUT="1",
    HF_HUB_DISABLE_TELEMETRY="1",
    PADDLE_PDX_DISABLE_MODEL_SOURCE_CHECK="True",
)

if TYPE_CHECKING:
    from seetell.extractor import Extractor

__all__ = ["Extractor"]


def __getattr__(name: str) -> Any:
    """Import the Extractor on first use, so that `seetell --help` loads no model runtime."""
    if name != "Extractor":
        raise AttributeError(f"module 'seetell' has no attribute {name!r}")
    from seetell.extractor import Extractor

    return Extractor

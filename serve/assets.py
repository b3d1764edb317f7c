"""The review page's files, for the server and for a folder."""

import json
from pathlib import Path

from seetell.core.schema import ITEM_COLUMNS

PAGE = Path(__file__).with_name("page")


def script(function: str, argument: object) -> bytes:
    """Data as a call, because a page opened from a folder may run a script there but not fetch a file."""
    return f"{function}({json.dumps(argument)});\n".encode()


def assets(**setup: object) -> dict[str, bytes]:
    """Each file by its path from the page."""
    files = {("" if file.suffix == ".html" else "assets/") + file.name: file.read_bytes() for file in PAGE.iterdir()}
    return files | {"assets/setup.js": script("start", {"format": 1, "itemColumns": ITEM_COLUMNS, **setup})}

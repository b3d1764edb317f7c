"""The review page's files, for the server and for a folder."""

import json
from pathlib import Path

from seetell.core.documents import SUFFIXES
from seetell.core.schema import DOCUMENT_TYPES, SCHEMA, SUBTYPES

PAGE = Path(__file__).with_name("page")


def script(function: str, argument: object) -> bytes:
    """Data as a call, because a page opened from a folder may run a script there but not fetch a file."""
    return f"{function}({json.dumps(argument)});\n".encode()


def assets(**setup: object) -> dict[str, bytes]:
    """Each file by its path from the page. `setup` is for the page's `start`, and anyone may read it."""
    files = {("" if file.suffix == ".html" else "assets/") + file.name: file.read_bytes() for file in PAGE.iterdir()}
    schema = {name: field._asdict() for name, field in SCHEMA.items()}
    tables = {"schema": schema, "types": DOCUMENT_TYPES, "subtypes": SUBTYPES, "suffixes": sorted(SUFFIXES)}
    return files | {"assets/setup.js": script("start", tables | setup)}

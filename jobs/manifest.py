"""The record by which a job knows its own destination, so that a rerun resumes and a different run does not."""

import json
from typing import Any

from seetell.core import storage
from seetell.core.errors import UsageError

FORMAT = 1


def claim(destination: str, file: str, settings: dict[str, Any]) -> None:
    """Record the settings in an empty destination, or make sure that they are the ones recorded there."""
    wanted, location = json.loads(json.dumps({"format": FORMAT, **settings})), f"{destination}/{file}"
    with storage.refusing(f"{destination} cannot be used"):
        if not storage.find(location):
            if any(entry.size for entry in storage.starting(f"{destination}/")):
                raise UsageError(f"{destination} holds files that this job did not write. Name a new or empty --out.")
            storage.write(location, json.dumps(wanted, indent=2).encode())
            return
        try:
            found = json.loads(storage.read(location))
        except ValueError as error:
            raise UsageError(f"{location} is damaged: {error}. Name another --out.") from error
    changes = [
        f"{key} was {found.get(key)}, and is now {wanted[key]}" for key in wanted if found.get(key) != wanted[key]
    ]
    if changes:
        raise UsageError(f"{destination} was made with other settings: {'; '.join(changes)}. Name another --out.")

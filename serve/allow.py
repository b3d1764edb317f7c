"""The only places that a request may make the server read or write."""

import os
import re

from seetell.core import storage
from seetell.core.errors import UsageError
from seetell.serve.refusal import Refusal

CLIMBS = re.compile(r"(^|[/\\])\.\.([/\\]|$)|[\x00\ud800-\udfff]")  # or holds what no name can


class Allowed:
    def __init__(self, prefixes: list[str]) -> None:
        self.prefixes = [_prefix(prefix) for prefix in prefixes]

    def check(self, place: str) -> None:
        """A prefix ends at a `/`, so `s3://b/in` does not open `s3://b/internal`. A link counts as its target."""
        if not CLIMBS.search(place) and (storage.is_s3(place) or os.path.isabs(place)):
            real = place if storage.is_s3(place) else os.path.realpath(place)
            if any(f"{real}/".startswith(prefix) for prefix in self.prefixes):
                return
        raise Refusal(403, "not_allowed", f"{place!r} is not under a prefix that --allow names.")


def _prefix(given: str) -> str:
    place = given if "://" in given else os.path.realpath(os.path.expanduser(given))
    # A wildcard would be matched as it is written here, and then be expanded by a batch.
    if not given or re.search(r"[*?\[]", place) or ("://" in place and not re.match(r"s3://[^/]", place)):
        raise UsageError(f"--allow takes a folder or s3://BUCKET/PREFIX, without wildcards, and not {given!r}.")
    return place.rstrip("/") + "/"

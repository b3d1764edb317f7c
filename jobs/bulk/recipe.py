"""All that decides a result but the document. Each row holds a digest of it, by which `--redo` knows the older rows."""

import hashlib
import json
from importlib.metadata import distributions
from typing import Any

from seetell.core import storage
from seetell.destination import Destination
from seetell.destination.rows import short_digest
from seetell.extractor import Extractor

EXTRACTION_SETTINGS = {"locale", "fields", "company", "review_threshold"}


def model_names(task: str, extractor: Extractor) -> list[str]:
    """A model's name holds the digest of its files."""
    models: list[Any] = [extractor.reader]
    models += [extractor.model] if task == "extract" else []
    models += [extractor.marks_model] if task == "marks" or (task == "extract" and extractor.settings.marks) else []
    return [model.name for model in models]


def recipe_digest(task: str, extractor: Extractor) -> str:
    settings, release = extractor.settings, next((found.version for found in distributions(name="seetell")), None)
    recipe: dict[str, Any] = {"release": release, "models": model_names(task, extractor)}
    if task == "extract":
        recipe |= settings.model_dump(include=EXTRACTION_SETTINGS)
        if settings.vendors:
            with storage.refusing(f"{settings.vendors} cannot be read"):
                recipe["vendors"] = hashlib.sha256(storage.read(settings.vendors)).hexdigest()
        if settings.learn_from:
            recipe["decisions"] = Destination(settings.learn_from).decisions.versions()
    return short_digest(json.dumps(recipe, sort_keys=True))

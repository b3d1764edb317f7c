"""Opening a destination for review, with the settings that its documents were extracted by."""

from seetell.core.vendors import Vendors
from seetell.destination import ReviewStore
from seetell.settings import Settings


def open_for_review(destination: str, reader: str | None = None) -> tuple[ReviewStore, Settings]:
    store = ReviewStore.open(destination)
    settings = store.settings | {"learn_from": None} | ({"reader": reader} if reader else {})
    if store.vendors is None:  # The job's vendor list is out of reach.
        settings["vendors"] = None
    return store, Settings.model_validate(settings)


def open_for_uploads(destination: str, settings: Settings) -> ReviewStore:
    """It is made if it is not there."""
    vendors = Vendors.open(settings.company, settings.vendors, None)
    return ReviewStore.create(destination, settings.model_dump(), vendors)

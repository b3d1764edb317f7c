"""Opening a destination for review, with the settings that its documents were extracted by."""

import logging

from seetell.core.errors import UsageError
from seetell.core.vendors import Vendors
from seetell.destination import ReviewStore
from seetell.settings import Settings

log = logging.getLogger(__name__)


def open_for_review(destination: str, reader: str | None = None) -> tuple[ReviewStore, Settings]:
    store = ReviewStore(destination)
    settings = Settings(**store.settings | {"learn_from": None} | ({"reader": reader} if reader else {}))
    try:
        store.vendors = Vendors.open(settings.company, settings.vendors, None)
    except UsageError as error:  # The job may have run on another machine.
        log.warning("%s Corrected vendors are not looked up in it.", error)
        settings = settings.model_copy(update={"vendors": None})
    return store, settings


def open_for_uploads(destination: str, settings: Settings) -> ReviewStore:
    """It is made if it is not there."""
    vendors = Vendors.open(settings.company, settings.vendors, None)
    return ReviewStore.create(destination, settings.model_dump(), vendors)

"""From what a model found to what a user gets, in four steps: normalise, reconcile, check and assess."""

from collections.abc import Sequence
from typing import Any

from seetell.core.interpret.checks import check
from seetell.core.interpret.normalise import Normaliser, normalise
from seetell.core.interpret.reconcile import reconcile
from seetell.core.interpret.review import assess
from seetell.core.interpret.values import Values
from seetell.core.result import Findings
from seetell.core.text import PageText
from seetell.core.values.locales import check_locale

__all__ = ["Normaliser", "Values", "assess", "check", "check_locale", "interpret", "normalise", "reconcile"]


def interpret(
    findings: Findings, pages: Sequence[PageText], locale: str | None, review_threshold: float
) -> dict[str, Any]:
    """All four steps, for a caller that has no checks of its own to add."""
    values = reconcile(normalise(findings, pages, locale))
    return assess(values, check(values), review_threshold)

"""Answers to questions about one document."""

from collections.abc import Callable, Mapping, Sequence

from seetell.core.interpret import Normaliser, Values
from seetell.core.lookup import field_asked, look_up
from seetell.core.result import Value
from seetell.core.text import PageText
from seetell.extractor.models import Models


def answers(
    models: Models,
    questions: Sequence[str],
    texts: Sequence[PageText],
    values: Callable[[], Values],
    told: Mapping[str, Value] | None,
) -> dict[str, Value]:
    """Each question's normalised answer, where one is printed. `told` has those of a model that takes questions.

    `values` gives the document's extraction, and is called only when that is needed.
    """
    found = {}
    for question in questions:
        own = values().fields[field] if (field := field_asked(question)) else None
        if answer := own or (look_up(question, texts) if told is None else told.get(question)):
            found[question] = answer if own else answer.model_copy(update={"value": None})
    if not found:
        return {}
    normaliser = Normaliser(values().findings, texts, models.settings.locale)
    return {question: normaliser.custom(answer) for question, answer in found.items()}

"""Answers to questions about one document."""

from collections.abc import Callable, Mapping, Sequence

from seetell.core.interpret import Normaliser, Values
from seetell.core.result import Value
from seetell.core.text import PageText
from seetell.extractor.models import Models


def answers(
    models: Models,
    questions: Sequence[str],
    texts: Sequence[PageText],
    values: Callable[[], Values],
    model_answers: Mapping[str, Value] | None,
) -> dict[str, Value]:
    """Each question's normalised answer, where one is printed.

    `values` gives the document's extraction, and is called only when that is needed. `model_answers` are those of an
    extraction model that takes questions itself.
    """
    if not questions:
        return {}
    if model_answers is None:
        found = models.answerer.answer(questions, texts, lambda: values().fields)
    else:
        found = {question: answer.model_copy(update={"value": None}) for question, answer in model_answers.items()}
        fields = {question: values().fields.get(models.answerer.field_asked(question) or "") for question in questions}
        found |= {question: value for question, value in fields.items() if value}
    if not found:
        return {}
    # A field's value that could not be normalised stays null, as it is in the extraction.
    normaliser, own = Normaliser(values().findings, texts, models.settings.locale), values().fields.values()
    return {question: answer if answer in own else normaliser.custom(answer) for question, answer in found.items()}

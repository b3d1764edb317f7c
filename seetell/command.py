"""What the `seetell` command and the job scripts share: the settings as options, and how they end."""

import functools
import inspect
import logging
import re
import sys
from collections.abc import Callable
from typing import Annotated, Any

import typer

from seetell.core.errors import UsageError
from seetell.core.garbage import collect_seldom
from seetell.settings import Settings

TRAIN_EXTRA = {
    "faker",
    "matplotlib",
    "onnx",
    "openai",
    "playwright",
    "safetensors",
    "tensorboard",
    "timm",
    "tokenizers",
    "torch",
    "transformers",
}
OPTIONS = {
    "reader": Annotated[
        str | None, typer.Option(help="reader (the default), paddleocr, a folder or a hub id. STNet needs none.")
    ],
    "model": Annotated[str, typer.Option(help="pointer, or a folder or hub id of a pointer or an STNet.")],
    "marks_model": Annotated[str, typer.Option(help="marks, ocr-mix, a folder or a hub id.")],
    "marks": Annotated[bool, typer.Option("--marks", help="When extracting, say what is marked, and its sum.")],
    "locale": Annotated[str | None, typer.Option(help="Such as en_US: decides what a document leaves open.")],
    "review_threshold": Annotated[
        float, typer.Option(min=0, max=1, help="A document whose confidence is below this needs review.")
    ],
    "vendors": Annotated[str | None, typer.Option(metavar="CSV", help="Your vendor list, to match documents against.")],
    "learn_from": Annotated[
        str | None, typer.Option(metavar="DEST", help="Learn vendors from the documents that were approved there.")
    ],
}
FIELD = Annotated[
    list[str] | None,
    typer.Option(metavar="NAME=QUESTION", help="Also look this up, and put the answer under `custom`. May repeat."),
]
COMPANY = Annotated[
    list[str] | None,
    typer.Option(metavar="NAME", help="Your own name, tax id or IBAN, which is never the vendor's. May repeat."),
]
Sources = Annotated[list[str], typer.Argument(metavar="SOURCE...", help="Files, folders, globs or s3:// prefixes.")]
PageTimeout = Annotated[float, typer.Option(min=1, help="Seconds on one page after which a job gives its document up.")]
EXAMPLE = re.compile(r"^(?:python|ray job submit) .*?(?=  |$)", re.MULTILINE)


def with_settings(command: Callable[..., None]) -> Callable[..., None]:
    """Replace a command's `settings` parameter by an option for each setting."""

    @functools.wraps(command)
    def wrapper(field: list[str] | None = None, company: list[str] | None = None, **arguments: Any) -> None:
        chosen = {name: arguments.pop(name) for name in OPTIONS}
        chosen.update(company=company or (), fields=pairs(field, "--field room='room number'"))
        if (learn_from := chosen["learn_from"]) not in (None, arguments.get("out"), arguments.get("keep")):
            _check_destination(learn_from)
        command(settings=Settings(**chosen), **arguments)

    keyword, defaults = inspect.Parameter.KEYWORD_ONLY, Settings()
    parameters = [
        *(p.replace(kind=keyword) for p in inspect.signature(command).parameters.values() if p.name != "settings"),
        *(inspect.Parameter(n, keyword, default=getattr(defaults, n), annotation=a) for n, a in OPTIONS.items()),
        inspect.Parameter("company", keyword, default=None, annotation=COMPANY),
        inspect.Parameter("field", keyword, default=None, annotation=FIELD),
    ]
    wrapper.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    wrapper.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return wrapper


def _check_destination(root: str) -> None:
    """A mistyped destination has no approved documents, and would silently teach nothing."""
    from seetell.destination import Destination

    if Destination(root).recipe() is None:
        raise UsageError(f"--learn-from needs the --out of a job or the --keep of a server, and {root} is neither.")


def pairs(given: list[str] | None, example: str) -> dict[str, str]:
    """A repeated NAME=VALUE option."""
    found: dict[str, str] = {}
    for pair in given or []:
        name, _, value = (part.strip() for part in pair.partition("="))
        if not name or not value or name in found:
            raise UsageError(f"{pair!r} needs a name of its own and a value, as in {example}.")
        found[name] = value
    return found


def visible(text: str) -> str:
    """A file's name or a document's text, without the control codes that a terminal would act on."""
    return "".join(char if char.isprintable() else " " for char in text)


def application(command: Callable[..., None]) -> typer.Typer:
    """A script's one command. Its help ends with the examples in the script's docstring."""
    app = typer.Typer(add_completion=False)
    examples = EXAMPLE.findall(inspect.unwrap(command).__globals__["__doc__"] or "")
    app.command(epilog="\n\n".join(examples))(command)
    return app


def run(command: typer.Typer | Callable[..., None]) -> None:
    """Run an application or a single command. A wrong call ends with its message and status 2."""
    collect_seldom()
    handler = logging.StreamHandler()
    logging.getLogger("seetell").addHandler(handler)
    logging.getLogger("seetell").setLevel(logging.INFO)
    app = command if isinstance(command, typer.Typer) else application(command)
    app.pretty_exceptions_enable = False  # They would print documents' text among the local variables.
    try:
        app()
    except UsageError as error:
        _refuse(str(error))
    except ModuleNotFoundError as error:
        missing = error.name or getattr(error.__context__, "name", None)  # Ray raises its own, without the name
        if missing not in TRAIN_EXTRA:
            raise
        _refuse(f'This needs {missing}, from the `train` extra: pip install ".[train]" in the checkout.')


def _refuse(message: str) -> None:
    print(f"Error: {message}", file=sys.stderr)
    sys.exit(2)

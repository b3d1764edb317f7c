"""The commands that the manual and `--help` show are ones that the programs take."""

import re
import runpy
import shlex
import shutil
from pathlib import Path

import pytest
import typer
from typer.testing import CliRunner

from seetell import command
from seetell.cli import app
from tests.conftest import ROOT

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")), *sorted(ROOT.glob("models/*/README.md"))]
SCRIPTS = [file for file in sorted(ROOT.glob("jobs/*.py")) if "__main__" in file.read_text()]
CALL = re.compile(r"(?:^|-- |sh -c ')(seetell [a-z]+\b[^']*|python (?:jobs|benchmarks)/[^']*)")


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)


def calls(text):
    lines = text.replace("\\\n", " ").splitlines()
    return [shlex.split(found[1], comments=True) for line in lines if (found := CALL.search(line.strip()))]


@pytest.fixture
def program(monkeypatch, tmp_path):
    """A script's parser, which is loaded and not run."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(ROOT / "benchmarks")

    def load(script):
        given = []
        with monkeypatch.context() as patch:
            patch.setattr(command, "run", given.append)
            patch.setattr(typer.Typer, "__call__", lambda self: given.append(self))
            runpy.run_path(str(ROOT / script), run_name="__main__")
        return typer.main.get_command(given[0] if isinstance(given[0], typer.Typer) else command.application(given[0]))

    return load


def parse(words, program):
    parser, words = (
        (typer.main.get_command(app), words[1:]) if words[0] == "seetell" else (program(words[1]), words[2:])
    )
    if hasattr(parser, "commands") and words:
        parser, words = parser.commands[words[0]], words[1:]
    for word in words:  # some parsers look for what is named
        if re.fullmatch(r"\w[\w./-]*", word) and not Path(word).exists():
            (Path(word).parent if Path(word).suffix else Path(word)).mkdir(parents=True, exist_ok=True)
            Path(word).touch()
    parser.make_context("program", words)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_a_pages_commands_parse_and_its_links_lead_somewhere(page, program):
    for words in calls("".join(blocks(page, "sh"))):
        parse(words, program)
    prose = re.sub(r"```.*?```", "", page.read_text(), flags=re.DOTALL)
    for words in calls("\n".join(" ".join(span.split()) for span in re.findall(r"`([^`]+)`", prose))):
        try:
            parse(words, program)
        except Exception as error:  # a sentence may name a command or an option alone
            assert type(error).__name__ == "MissingParameter" or "requires an argument" in str(error), words
    links = re.findall(r"\]\((?!http|#)([^)#]+)", prose)
    assert [link for link in links if not (page.parent / link).exists()] == []


def test_every_help_has_an_example_that_parses(program):
    for parser in *typer.main.get_command(app).commands.values(), *map(program, SCRIPTS):
        examples = calls(f"{parser.help}\n{parser.epilog}")
        assert examples, parser.name
        for words in examples:
            parse(words, program)


def test_the_readmes_commands_and_python_run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(ROOT / "examples", "examples")
    shutil.copytree("examples/files", "invoices")
    # The others need Ray, and have tests of their own.
    quick = [words for words in calls("".join(blocks(PAGES[0], "sh"))) if not re.search("s3:|serve", " ".join(words))]
    assert {words[1] for words in quick} == {"extract", "ask", "read", "marks"}
    for words in quick:
        for name in filter(re.compile(r"\w+\.(jpg|png|pdf)").fullmatch, words):
            shutil.copy("examples/files/kassenbon.jpg", name)
        assert CliRunner().invoke(app, words[1:]).exit_code == 0, words
    exec("".join(blocks(PAGES[0], "python")), {})
    assert capsys.readouterr().out.startswith("48.33 ")

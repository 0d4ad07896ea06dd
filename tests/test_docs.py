"""Runs the examples of the README and the manual, and checks their links."""

import re
import shlex
from pathlib import Path

import click
import pandas as pd
import pytest

import latalign
from latalign.cli.main import latalign as commands

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
BLOCK = re.compile(r"^```(\w+)\n(.*?)^```", re.MULTILINE | re.DOTALL)

every_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)


def read(page):
    return page.read_text(encoding="utf-8")


def command_lines(code):
    lines = (shlex.split(line, comments=True) for line in code.replace("\\\n", " ").splitlines())
    return [words[1:] for words in lines if words and words[0] in ("latalign", "bin/latalign")]


@every_page
def test_the_examples_run(page, cli, tmp_path):
    demo = Path(latalign.__file__).parent / "datasets" / "demo.tsv"
    table = pd.read_csv(demo, sep="\t", quoting=3)
    table[:240].to_csv(tmp_path / "pairs.csv", index=False)
    table[240:].to_csv(tmp_path / "held-out.csv", index=False)
    names = {}
    for language, code in BLOCK.findall(read(page)):
        if language == "python":
            exec(compile(code, page.name, "exec"), names)
        for arguments in command_lines(code) if language == "sh" else ():
            result = cli(*arguments)
            if "needs gensim" in result.err:
                pytest.skip("this page needs gensim")
            assert result.code == 0, f"{shlex.join(arguments)}: {result.err}"


@every_page
def test_the_commands_that_are_not_run_have_real_options(page):
    blocks = (code for language, code in BLOCK.findall(read(page)) if language == "console")
    for arguments in (line for code in blocks for line in command_lines(code)):
        command = commands
        while isinstance(command, click.Group):
            command = command.get_command(None, arguments.pop(0))
        known = {name for option in command.params for name in option.opts + option.secondary_opts}
        assert {word for word in arguments if word.startswith("-")} <= known


@every_page
def test_links_lead_to_files_and_headings(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", read(page)):
        file = page.parent / target if target else page
        assert file.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", read(file), re.MULTILINE)
            assert anchor in {re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings}


def test_the_pictured_alignments_are_the_built_in_models():
    model = latalign.load()
    pictured = model.align("A man plays a guitar", "A person is playing an instrument")
    assert read(ROOT / "docs" / "alignment.svg").strip() == pictured.to_svg().strip()
    printed = model.align("The shop is open", "The store isn't open")
    assert str(printed) in read(ROOT / "docs" / "compare.md")
    dose = model.align("Take 5 mg twice a day", "Take 5 g twice daily")
    assert str(dose).partition("\nBaseline")[0] in read(ROOT / "README.md")

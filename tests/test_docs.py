"""The manual's code runs, and its links, names and repeated figures are true."""

import pkgutil
import re
import sys
import warnings

import pytest

from experiments.cli import cli, main
from tests.processes import ROOT

PAGES = {
    path.name: (path, path.read_text("utf-8"))
    for path in (*sorted(ROOT.glob("*.md")), *sorted(ROOT.glob("docs/*.md")))
}


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", PAGES[page][1], re.DOTALL | re.MULTILINE)


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "python")])
def test_the_code_of_a_page_runs_with_no_warning(page, tmp_path, monkeypatch):
    """A block that starts with the name of a file is that file, or part of an example."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [*sys.path, str(tmp_path), str(ROOT / "examples" / "kuhn")])
    for deck in blocks(page, "csv"):
        (tmp_path / "mine.csv").write_text(deck, "utf-8")
    names = {"__name__": "page"}
    with warnings.catch_warnings(action="error", category=UserWarning):
        for code in blocks(page, "python"):
            if file := re.match(r"# (\w+\.py)\n", code):
                (tmp_path / file[1]).write_text(code, "utf-8")
            if not code.startswith("# kuhnenv/"):
                # The examples' own tests show that it learns.
                exec(compile(code.replace("learn(1_000_000)", "learn(1)"), page, "exec"), names)


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_to_files_and_headings(page):
    source, text = PAGES[page]
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text):
        path = source.parent / target if target else source
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "sh")])
def test_the_commands_of_a_page_have_the_flags_that_it_gives(page):
    for block in blocks(page, "sh"):
        for name, rest in re.findall(r"^cardtable (\w+)([^#\n]*)", block.replace("\\\n", ""), re.M):
            params = cli.get_command(None, name).params
            known = {flag for param in params for flag in param.opts + param.secondary_opts}
            assert set(re.findall(r" (--[\w-]+)", rest)) <= known, f"{name}{rest}"


def test_the_public_names_exist():
    rows = re.findall(r"^\| (`.*?) \| (.*?) \|", PAGES["interface.md"][1], re.MULTILINE)
    assert rows
    for modules, names in rows:
        for module in re.findall(r"`([\w.]+)`", modules):
            for name in re.findall(r"`(\w+)`", names):
                pkgutil.resolve_name(f"{module}:{name}")


def test_the_figures_of_the_readme_are_those_of_the_pages_that_it_cites():
    def figures(text):
        return set(re.findall(r"(?<![\w.-])-?\d+(?:[,.]\d+)*", text))

    section = re.search(r"^## Figures\n(.*?)^## ", PAGES["README.md"][1], re.DOTALL | re.M)[1]
    cited = " ".join(PAGES[page][1] for page in re.findall(r"\(docs/([\w-]+\.md)", section))
    assert figures(section)
    assert figures(section) <= figures(cited)


@pytest.mark.parametrize("command", ["", *cli.list_commands(None)])
def test_every_help_has_an_example(command, capsys):
    assert main([*command.split(), "--help"]) == 0
    assert f"cardtable {command}" in capsys.readouterr().out.partition("Example:")[2]

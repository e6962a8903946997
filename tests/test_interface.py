"""docs/interface.md lists the public interface: no more than exists, and all that we show."""

import ast
import re

from tests.processes import ROOT, python

PACKAGES = ("agents", "cardtable", "experiments", "kabooenv", "kungfoodenv")
PAGE = (ROOT / "docs" / "interface.md").read_text("utf-8")
IMPORT_ALL = f"""
import sys, warnings
warnings.filterwarnings("error", module=r"({"|".join(PACKAGES)}|__main__|importlib)(\\.|$)")
for path in sys.argv[1:]:
    module, _, name = path.rpartition(".")
    exec(f"from {{module}} import {{name}}")
"""


def listed():
    """A row of a table has modules in its first cell, and their names in its second."""
    names = set()
    for modules, own in re.findall(r"^\| (`.*?) \| (.*?) \|", PAGE, re.MULTILINE):
        for module in re.findall(r"`([\w.]+)`", modules):
            if module.partition(".")[0] in PACKAGES:
                names |= {f"{module}.{name}" for name in re.findall(r"`(\w+)`", own)}
    return names


def is_module(path):
    place = ROOT.joinpath(*path.split("."))
    return place.with_suffix(".py").is_file() or (place / "__init__.py").is_file()


def exported():
    for package in PACKAGES:
        for path in (ROOT / package).rglob("*.py"):
            module = ".".join(path.relative_to(ROOT).with_suffix("").parts)
            for node in ast.parse(path.read_text("utf-8")).body:
                if isinstance(node, ast.Assign) and ast.unparse(node.targets[0]) == "__all__":
                    for name in ast.literal_eval(node.value):
                        yield f"{module.removesuffix('.__init__')}.{name}"


def used_by(code):
    """The names that a program imports from our modules, or reads as their attributes."""
    nodes, imported = list(ast.walk(ast.parse(code))), {package: package for package in PACKAGES}
    for node in nodes:
        if isinstance(node, ast.Import | ast.ImportFrom):
            prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            for alias in node.names:
                if (prefix + alias.name).partition(".")[0] in PACKAGES:
                    imported[alias.asname or alias.name] = prefix + alias.name
    yield from imported.values()
    for node in nodes:
        if isinstance(node, ast.Attribute):
            first, _, rest = ast.unparse(node).partition(".")
            path = f"{imported.get(first)}.{rest}"
            if first in imported and is_module(path.rpartition(".")[0]):
                yield path


def programs():
    for page in ROOT / "README.md", *(ROOT / "docs").glob("*.md"):
        for code in re.findall(r"```python\n(.*?)```", page.read_text("utf-8"), re.DOTALL):
            if not code.startswith("# kuhnenv/"):  # an excerpt of an example
                yield page, code
    for example in (ROOT / "examples").rglob("*.py"):
        yield example, example.read_text("utf-8")


def test_every_listed_name_imports_with_no_warning():
    """In a new process, since a module warns only when it is first imported."""
    assert len(listed()) > 100
    python("-c", IMPORT_ALL, *sorted(listed()))


def test_all_that_a_module_exports_is_listed():
    assert sorted(set(exported()) - listed()) == []


def test_all_that_the_manual_and_the_examples_use_is_listed():
    names = listed()
    missing = {
        f"{path} in {source.name}"
        for source, code in programs()
        for path in used_by(code)
        if path not in names and not is_module(path)
    }
    assert sorted(missing) == []


def test_the_search_for_names_finds_each_way_to_use_one():
    code = "import agents as a; from cardtable import records; from kabooenv.view import View\n"
    found = set(used_by(code + "a.load().act; records.load; kabooenv.kaboo_v0.env; View.slots"))
    assert {path for path in found if not is_module(path)} == {
        "agents.load",
        "cardtable.records.load",
        "kabooenv.view.View",
        "kabooenv.kaboo_v0.env",
    }

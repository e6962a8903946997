"""A kernel's fingerprint changes with all that its machine code depends on, and with no more."""

import collections
import importlib
import shutil
import sys

import numba
import numpy as np
import pytest

from cardtable.compiler import decorators, fingerprint
from cardtable.compiler.settings import config

IMPORT = "from tiny.fines import FINE"


@pytest.fixture(autouse=True)
def kernels_stay_functions(monkeypatch):
    monkeypatch.setattr(decorators, "make_kernel", lambda function, **_: function)


def digest(function, *signature):
    return fingerprint.fingerprint(function, signature).digest


def changes(tiny, *edit):
    before = digest(tiny.start())
    assert digest(tiny.start()) == before
    tiny.edit(*edit)
    return digest(tiny.start()) != before


@pytest.mark.parametrize(
    "edit",
    [
        ("rules.py", "*", "+"),
        ("rules.py", "@compiled", "from cardtable.compiler import inlined\n@inlined"),
        ("fines.py", "10", "20"),
        ("fines.py", "10", "10.0"),
        ("loop.py", "fine(misses)", "fine(misses + 1)"),
        ("loop.py", "engine, misses)", "engine, -misses)"),
    ],
)
def test_an_edit_to_what_is_compiled_changes_it(tiny, edit):
    assert changes(tiny, *edit)


@pytest.mark.parametrize(
    "edit",
    [
        ("rules.py", "@compiled", "# K11\n\n@compiled"),
        ("rules.py", "@compiled", "def words():\n    return 'a fine'\n@compiled"),
        ("fines.py", "10", "2 * 5\nBONUS = 1"),
        ("engine.py", "import fine", "import fine\nimport json, tiny.loop"),
    ],
)
def test_an_edit_beside_it_does_not(tiny, edit):
    assert not changes(tiny, *edit)


@pytest.mark.parametrize(
    ("statement", "name"),
    [
        ("import tiny.fines", "tiny.fines.FINE"),
        ("from tiny import fines as figures", "figures.FINE"),
        ("from .fines import *", "FINE"),
        ("if True:\n    from .fines import FINE", "FINE"),
        ("import importlib\nfines = importlib.import_module('tiny.fines')", "fines.FINE"),
        ("FINE = int(open(__file__.replace('rules.py', 'fines.py')).read()[6:])", "FINE"),
    ],
)
def test_it_does_not_matter_how_a_constant_got_there(tiny, statement, name):
    tiny.edit("rules.py", "FINE *", f"{name} *")
    tiny.edit("rules.py", IMPORT, statement)
    assert changes(tiny, "fines.py", "10", "20")


@pytest.mark.parametrize(
    "definition",
    [
        "FINE = (1, (2, 10))",
        "FINE = '10'",
        "FINE = np.float32(10)",
        "FINE = np.arange(5000); FINE[2500] = 10",
        "FINE = np.zeros((10, 0))",
        "FINE = record(cards=(record(faces=(np.int8, 10)), 2))",
        "FINE = record(card10=np.int8)",
        "class FINE(enum.IntEnum):\n    MISS = 10",
        "FINE = enum.IntEnum('Fine', {'MISS': 10}).MISS",
        "FINE = collections.namedtuple('Fine', 'miss10')",
        "FINE = collections.namedtuple('Fine', 'miss10')(1)",
        "FINE = (lambda size: compiled(lambda: size))(10)",
        "FINE = compiled(lambda size=10: size)",
        "FINE = compiled(lambda size: size in {1, 10})",
        "FINE = compiled(lambda: (lambda: SIZE)()); SIZE = 10",
        "FINE = numba.njit(lambda: 10)",
        "FINE = numba.njit(lambda: 1, fastmath=10 > 15)",
        "FINE = numba.extending.intrinsic(lambda _: TABLE); TABLE = {'size': 10}",
        "def FINE(): ...\nnumba.extending.overload(FINE)(lambda: lambda: 10)",
        "def __getattr__(name):\n    if name == 'FINE': return 10\n    raise AttributeError",
    ],
)
def test_nor_what_kind_of_constant_it_is(tiny, definition):
    imports = "import collections, enum, numba, numpy as np\nfrom cardtable.compiler import *\n"
    tiny.write("fines.py", imports + definition)
    tiny.edit("rules.py", "FINE *", "fines.FINE *")
    tiny.edit("rules.py", IMPORT, "from tiny import fines")
    assert changes(tiny, "fines.py", "10", "20")


def test_functions_of_one_name_are_told_apart(tiny):
    made = "ONE, TWO = (compiled((lambda n: lambda: n)(n)) for n in (1, 2))\nFINE = ONE, TWO, ONE"
    tiny.write("fines.py", f"from cardtable.compiler import compiled\n{made}")
    assert changes(tiny, "fines.py", "TWO, ONE", "TWO, TWO")


def test_a_later_import_does_not_change_it(tiny):
    tiny.write("fine.py", "UNUSED = 1")  # a name that the kernel uses, in a package that it reaches
    tiny.edit("rules.py", "FINE *", "tiny.fines.FINE *")
    tiny.edit("rules.py", IMPORT, "import tiny.fines")
    loop = tiny.start()
    before = fingerprint.fingerprint(loop)
    importlib.import_module("tiny.fine")
    assert fingerprint.fingerprint(loop) == before
    assert before.is_settled


def test_nor_does_the_folder_of_the_checkout(tiny, tmp_path, monkeypatch):
    here = digest(tiny.start())
    shutil.copytree(tiny.folder, tmp_path / "other" / "tiny")
    monkeypatch.syspath_prepend(tmp_path / "other")
    there = tiny.start()
    assert there.__code__.co_filename == str(tmp_path / "other" / "tiny" / "loop.py")
    assert digest(there) == here


@pytest.mark.parametrize(
    ("owner", "name", "value"),
    [
        (sys, "version", "3.99"),
        (numba, "__version__", "0.99"),
        (np, "__version__", "9.9"),
        (fingerprint.llvm, "get_host_cpu_name", lambda: "abacus"),
        (fingerprint, "_OWN_SOURCES", [b"another compiler"]),
        (fingerprint, "USES_INTERNALS", not fingerprint.USES_INTERNALS),
        (config, "CPU_NAME", "abacus"),
        (config, "BOUNDSCHECK", not config.BOUNDSCHECK),
    ],
    ids=lambda part: part if isinstance(part, str) else "",
)
def test_another_machine_version_or_setting_changes_it(tiny, monkeypatch, owner, name, value):
    loop = tiny.start()
    before = digest(loop)
    monkeypatch.setattr(owner, name, value)
    assert digest(loop) != before


def test_so_do_the_types_of_the_arguments(tiny):
    values = [
        *(1, 1.0, np.zeros(4), np.zeros(4)[::2], np.zeros(4, np.float32)),
        *(np.zeros(1, [(field, np.int8)]) for field in ("seat", "card")),
        *(collections.namedtuple("Pair", fields)(1, 2) for fields in ("x y", "y x")),
    ]
    loop = tiny.start()
    assert len({digest(loop, numba.typeof(value)) for value in values}) == len(values)

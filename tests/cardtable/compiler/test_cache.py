"""Compiled code is kept on disk, is never stale, and whatever is wrong with it is a miss."""

import contextlib
import os
import shutil
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from cardtable.compiler import cache as caching
from cardtable.compiler.settings import config
from tests.processes import ROOT, python

DAY = 24 * 60 * 60


def test_an_edit_is_never_hidden_and_the_code_before_it_is_kept(tiny, interface):
    assert [tiny.run(), tiny.run()] == ["30 compiled", "30 cached"]
    tiny.edit("fines.py", "10", "20")
    assert [tiny.run(), tiny.run()] == ["60 compiled", "60 cached"]
    tiny.edit("fines.py", "20", "10")
    assert tiny.run() == "30 cached"


def test_nor_by_a_process_that_imported_the_rules_before_the_edit(tiny, interface):
    loop = tiny.start()
    tiny.edit("fines.py", "10", "20")
    assert [tiny.run(loop), tiny.run()] == ["30 compiled", "60 compiled"]


def test_a_monkeypatch_spoils_no_later_run(tiny, interface):
    tiny.run()
    assert tiny.run() == "30 cached"
    rules = sys.modules["tiny.rules"]
    rules.FINE = 20
    assert tiny.run(tiny.loop()) == "60 compiled"
    rules.FINE = 30
    tiny.run(tiny.loop())  # this links the translation that was made for 20
    tiny.edit("fines.py", "10", "30")
    assert tiny.run() == "90 compiled"


def test_each_signature_is_cached(tiny, interface):
    assert tiny.start()(3) == 30
    assert tiny.start()(0.25) == 2.5
    loop = tiny.start()
    assert [loop(0.25), tiny.run(loop)] == [2.5, "30 cached"]


def test_a_damaged_entry_is_a_miss_and_is_mended(tiny, interface, cache):
    tiny.edit("fines.py", "10", "20")
    tiny.run()
    stale = next(cache.iterdir()).rename(tiny.folder / "stale").read_bytes()
    tiny.edit("fines.py", "20", "10")
    tiny.run()
    (entry,) = cache.iterdir()
    whole = entry.read_bytes()
    flipped = whole[:2000] + bytes([whole[2000] ^ 1]) + whole[2001:]
    for content in (b"", whole[:-1], bytes(len(whole)), flipped, stale):
        entry.write_bytes(content)
        assert [tiny.run(), tiny.run()] == ["30 compiled", "30 cached"]
    entry.unlink()
    entry.mkdir()
    assert tiny.run() == "30 compiled"
    assert list(cache.iterdir()) == [entry]


@contextlib.contextmanager
def full_disk(room):
    resource = pytest.importorskip("resource")
    usual = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (room, usual[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, usual)


@pytest.mark.parametrize("room", [0, 4000])
def test_a_full_disk_costs_only_a_compile(tiny, interface, cache, room):
    tiny.run()
    tiny.edit("fines.py", "10", "20")
    with full_disk(room):
        results = [tiny.run()]
    assert all(path.name.startswith("loop-") for path in cache.iterdir())
    assert [*results, tiny.run(), tiny.run()] == ["60 compiled", "60 compiled", "60 cached"]


def test_the_cache_is_the_first_of_three_places_that_can_be_written(tiny, interface, tmp_path):
    # Permissions do not stop root, but a file in the place of a folder does.
    for place in (tmp_path / "cache", tiny.folder / "__pycache__", tmp_path / "home"):
        assert [tiny.run(), tiny.run()] == ["30 compiled", "30 cached"]
        assert len(list(place.rglob("*.kernel"))) == 1
        shutil.rmtree(place)
        place.touch()
    files = set(tmp_path.rglob("*"))
    assert [tiny.run(), tiny.run()] == ["30 compiled", "30 compiled"]
    assert set(tmp_path.rglob("*")) == files


def test_a_cache_that_has_become_read_only_is_still_read(tiny, interface, monkeypatch):
    monkeypatch.setattr(config, "CACHE_DIR", "")
    tiny.run()
    is_writable = caching._is_writable
    monkeypatch.setattr(caching, "_is_writable", lambda at: "home" in at.parts and is_writable(at))
    assert tiny.run() == "30 cached"


def test_a_kernel_with_no_fingerprint_runs_without_a_cache(tiny, interface):
    tiny.edit("engine.py", "import fine", "import fine\ncharge = []\ncharge.append(charge)")
    assert [tiny.run(), tiny.run()] == ["30 compiled", "30 compiled"]


def test_threads_share_one_compile(tiny, interface):
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(tiny.start(), [1, 0.5, 2, 1.5])) == [10, 5, 20, 15]
    assert tiny.run() == "30 cached"


def age(path, days):
    os.utime(path, (time.time() - days * DAY,) * 2)


def test_what_lies_unused_is_pruned(tiny, cache, monkeypatch):
    tiny.run()
    (used,) = cache.iterdir()
    for name, days in {"old.kernel": 31, "older.txt": 40, "recent.kernel": 29}.items():
        (cache / name).write_bytes(b"?")
        age(cache / name, days)
    (cache / "orphan.kernel" / "inner").mkdir(parents=True)
    age(cache / "orphan.kernel", 31)
    age(used, 40)
    assert tiny.run() == "30 cached"
    tiny.edit("fines.py", "10", "20")
    tiny.run()
    assert {path.name for path in cache.glob("[or]*")} == {"older.txt", "recent.kernel"}

    room = sum(path.stat().st_size for path in cache.glob("loop*"))
    monkeypatch.setattr(caching, "MAX_BYTES", room)
    tiny.edit("fines.py", "20", "30")
    tiny.run()
    assert {path.name for path in cache.glob("[or]*")} == {"older.txt"}
    assert used.exists()


SCRIPT = """
import sys, types
from cardtable.compiler import compiled
from tiny.loop import loop_of

def engine_of(size):
    engine = types.ModuleType("engine")
    engine.fine = compiled(lambda misses: size * misses)
    return engine

@compiled
def fine(misses):
    return 7 * misses

for word in sys.argv[1:]:
    loop = loop_of(sys.modules[__name__] if word == "script" else engine_of(int(word)))
    print(loop(3), loop.stats.cache_misses.total(), end=", ")
"""


def test_a_process_loads_the_work_of_two_others_whose_functions_have_the_same_names(tiny, cache):
    def run(*words):
        # The optimiser would inline functions as small as these, and leave no names to confuse.
        variables = {
            "PYTHONPATH": ROOT,
            "NUMBA_CACHE_DIR": cache,
            "PYTHONHASHSEED": len(words),
            "NUMBA_OPT": 0,
        }
        return python("-B", "script.py", *words, cwd=tiny.folder.parent, **variables)

    tiny.write("../script.py", SCRIPT)
    with ThreadPoolExecutor() as pool:
        first, second = pool.submit(run, "10", "script"), pool.submit(run, "20", "script")
        assert (first.result()[:4], second.result()[:4]) == ("30 1", "60 1")
    assert run("10", "20", "script") == "30 0, 60 0, 21 0,"


WARM_START = """
import agents, {name}env as game
from numba.core import event

with event.install_recorder("numba:compile") as compiles:
    batch = game.batch(2, 0)
    batch.step(agents.load("heuristic", batch.rules).act_batch(batch))
print(len(compiles.buffer))
"""


def test_a_game_and_its_bot_start_from_what_another_process_compiled(game):
    script = WARM_START.format(name=game.name)
    exec(script)
    assert python("-c", script) == "0"

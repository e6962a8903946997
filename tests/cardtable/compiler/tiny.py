"""A game of one rule, in a package of its own, that compiles in a moment."""

import importlib
import sys

SOURCES = {
    "__init__.py": "",
    "fines.py": "FINE = 10\n",
    "rules.py": """
from cardtable.compiler import compiled
from tiny.fines import FINE

@compiled
def fine(misses):
    return FINE * misses
""",
    "engine.py": "from tiny.rules import fine\n",
    "loop.py": """
from cardtable.compiler import compiled, kernel

@compiled
def charge(game, misses):
    return game.fine(misses)

def loop_of(engine):
    @kernel(engine)
    def loop(misses):
        return charge(engine, misses)

    return loop
""",
}


class Tiny:
    def __init__(self, folder):
        self.folder = folder
        folder.mkdir()
        for name, source in SOURCES.items():
            self.write(name, source)

    def write(self, name, source):
        (self.folder / name).write_text(source)

    def edit(self, name, old, new):
        source = (self.folder / name).read_text()
        assert old in source
        self.write(name, source.replace(old, new))

    def forget(self):
        for name in [name for name in sys.modules if name.partition(".")[0] == "tiny"]:
            del sys.modules[name]
        importlib.invalidate_caches()

    def start(self):
        """Its kernel, imported afresh as in a new process."""
        self.forget()
        return self.loop()

    def loop(self):
        loop, engine = map(importlib.import_module, ("tiny.loop", "tiny.engine"))
        return loop.loop_of(engine)

    def run(self, loop=None):
        """The fine for three misses, and where the code came from."""
        loop = loop or self.start()
        return f"{loop(3)} {'compiled' if loop.stats.cache_misses.total() else 'cached'}"

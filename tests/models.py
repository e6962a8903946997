"""Mock language models."""

import asyncio
import threading
import zlib


def pick(prompt):
    """A reply that depends on the prompt alone."""
    choices = prompt.rpartition("one of: ")[2].split(", ")
    return f"Let me think.\nAnswer: {choices[zlib.crc32(prompt.encode()) % len(choices)]}"


class Model:
    """Replies as `pick` does, once `together` calls are under way. It cannot be pickled."""

    def __init__(self, together=1):
        self.prompts, self.most_at_once, self._under_way = [], 0, 0
        self._lock, self._barrier = threading.Lock(), threading.Barrier(together, timeout=20)

    def __call__(self, prompt):
        with self._lock:
            self.prompts.append(prompt)
            self._under_way += 1
            self.most_at_once = max(self.most_at_once, self._under_way)
        self._barrier.wait()
        with self._lock:
            self._under_way -= 1
        return pick(prompt)

    async def complete_async(self, prompt):
        return await asyncio.to_thread(self, prompt)

"""Mock language models."""

import asyncio
import contextlib
import http.server
import itertools
import json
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


@contextlib.contextmanager
def serving():
    """The address of a chat service on loopback that often fails, and the statuses that it gave."""
    statuses, coming = [], itertools.cycle([429, *[200] * 9, 500, *[200] * 9])

    class Chat(http.server.BaseHTTPRequestHandler):
        def do_POST(self):
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            statuses.append(status := next(coming))
            message = {"role": "assistant", "content": pick(request["messages"][-1]["content"])}
            reply = {"choices": [{"message": message}]} if status == 200 else {"error": "busy"}
            body = json.dumps(reply).encode()
            self.send_response(status)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_):
            pass

    class Server(http.server.ThreadingHTTPServer):
        request_queue_size = 64

    with Server(("127.0.0.1", 0), Chat) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/v1", statuses
        finally:
            server.shutdown()

"""Serves a folder of pages on loopback, for a task in a browser."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any


class PageHandler(SimpleHTTPRequestHandler):
    def body(self) -> bytes:
        return self.rfile.read(int(self.headers["Content-Length"]))

    def answer(self, body: bytes, kind: str = "text/html") -> None:
        self.send_response(200)
        self.send_header("Content-Type", f"{kind}; charset=utf-8")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_: object, **__: object) -> None:
        pass


class PageServer(ThreadingHTTPServer):
    def __init__(self, root: Path, handler: type[PageHandler]) -> None:
        super().__init__(("127.0.0.1", 0), handler)
        self.root, self._handler = root, handler

    @contextmanager
    def running(self) -> Iterator[str]:
        """Gives its address."""
        with self:
            threading.Thread(target=self.serve_forever, args=[0.05], daemon=True).start()
            try:
                yield f"http://127.0.0.1:{self.server_port}"
            finally:
                self.shutdown()

    def finish_request(self, request: Any, client_address: Any) -> None:
        # A browser may hang up at any time.
        with suppress(ConnectionError):
            self._handler(request, client_address, self, directory=str(self.root))

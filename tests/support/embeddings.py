"""The real embedding model, and an OpenAI-compatible endpoint on loopback that serves it."""

import json
import threading
from contextlib import contextmanager
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from connector.embeddings.opening import open_model
from connector.embeddings.settings import EmbeddingSettings

MINILM = EmbeddingSettings(model="Xenova/all-MiniLM-L6-v2")


@cache
def real_model():
    return open_model(MINILM)


class Endpoint(ThreadingHTTPServer):
    """`fault(texts)` may return a status and a body to answer with. `texts` are those that it has embedded."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.texts, self.requests = [], []
        self.fault = lambda texts: None

    def answer(self, texts):
        self.texts += texts
        rows = [
            {"index": at, "embedding": real_model().embed_question(text)[0].tolist()} for at, text in enumerate(texts)
        ]
        return 200, {"object": "list", "data": rows[::-1]}


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append((self.path, self.headers["Authorization"], body["model"]))
        status, answer = self.server.fault(body["input"]) or self.server.answer(body["input"])
        data = json.dumps(answer).encode()
        self.send_response(status)
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *arguments):
        pass


@contextmanager
def serving():
    with Endpoint() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()

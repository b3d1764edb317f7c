"""A chat server on loopback, whose answers a test writes."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def completion(content, finish="stop", refusal=None, usage=(100, 50)):
    message = {"role": "assistant", "content": content, "refusal": refusal}
    counts = usage and {"prompt_tokens": usage[0], "completion_tokens": usage[1]}
    return 200, {"choices": [{"index": 0, "message": message, "finish_reason": finish}], "usage": counts}, {}


def failure(status, code=None, headers=None):
    return status, {"error": {"message": "Not now", "code": code}}, headers or {}


class ChatServer(ThreadingHTTPServer):
    """Gives what `script` lists, and then `answer(request)`. None hangs up."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.script, self.requests, self.answer = [], [], lambda _: completion("{}")

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(request)
        try:
            answer = self.server.script.pop(0)
        except IndexError:
            answer = self.server.answer(request)
        if answer:
            status, body, headers = answer
            data = json.dumps(body).encode()
            self.send_response(status)
            for name, value in (headers | {"Content-Type": "application/json", "Content-Length": len(data)}).items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(data)

    def log_message(self, *_):
        pass

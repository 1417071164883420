"""A stand-in for GitHub's documented API for issue comments."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qs, urlsplit

BOT = {"login": "github-actions[bot]", "type": "Bot"}
PERSON = {"login": "someone", "type": "User"}
USERS = {"Bearer workflow": BOT, "Bearer fork": BOT, "Bearer personal": PERSON}
COMMENTS = "/repos/o/r/issues/7/comments"
ONE_COMMENT = "/repos/o/r/issues/comments/"


class GitHub(HTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.comments = {}
        self.writes = []

    def add(self, body, user):
        number = max(self.comments, default=0) + 1
        self.comments[number] = {"id": number, "body": body, "user": user}
        return self.comments[number]


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        url = urlsplit(self.path)
        user = USERS.get(self.headers["Authorization"])
        if not user:
            return self.answer(401, {"message": "Bad credentials"})
        if url.path == "/user":
            return self.forbidden() if user is BOT else self.answer(200, user)
        if url.path != COMMENTS:
            return self.answer(404, {"message": "Not Found"})
        query = {key: int(values[0]) for key, values in parse_qs(url.query).items()}
        size, page = min(query.get("per_page", 30), 100), query.get("page", 1)
        comments = list(self.server.comments.values())
        pages = {"prev": page - 1, "next": page + 1 if page * size < len(comments) else 0}
        address = f"{self.server.url}{COMMENTS}?per_page={size}&page="
        links = ", ".join(f'<{address}{number}>; rel="{name}"' for name, number in pages.items() if number)
        return self.answer(200, comments[(page - 1) * size : page * size], links)

    def write(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"] or 0)) or "{}").get("body", "")
        if self.headers["Authorization"] == "Bearer fork":
            return self.forbidden()
        if len(body) > 65_536:
            return self.answer(422, {"message": "Validation Failed"})
        self.server.writes.append(self.command)
        if (self.command, self.path) == ("POST", COMMENTS):
            return self.answer(201, self.server.add(body, USERS[self.headers["Authorization"]]))
        number = int(self.path.removeprefix(ONE_COMMENT))
        if self.command == "DELETE":
            del self.server.comments[number]
            return self.answer(204, None)
        self.server.comments[number]["body"] = body
        return self.answer(200, self.server.comments[number])

    do_POST = do_PATCH = do_DELETE = write

    def forbidden(self):
        self.answer(403, {"message": "Resource not accessible by integration"})

    def answer(self, status, body, links=""):
        self.send_response(status)
        if links:
            self.send_header("Link", links)
        self.end_headers()
        self.wfile.write(b"" if body is None else json.dumps(body).encode())

    def log_message(self, *arguments):
        pass


@contextmanager
def serving():
    with GitHub() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()

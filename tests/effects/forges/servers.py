"""Scripted forges on loopback, after the documented APIs of GitHub Enterprise and GitLab."""

import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple
from urllib.parse import parse_qsl, quote, unquote, urlsplit

from tests.models import Raw

TOKEN = "a-token-for-tests"
NOT_FOUND = Raw(404, {"message": "Not Found"})
HANG_UP = Raw(0)


class Call(NamedTuple):
    method: str
    path: str
    token: str | None


class ForgeServer(ThreadingHTTPServer):
    daemon_threads = True
    user = "robot"

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.calls = []
        self.comments = []
        self.requests = []
        self.bodies = []
        # By method: replies that stand in for the next calls.
        self.instead = {}
        # By method: replies that stand in for the next answers, once the work is done.
        self.after = {}
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def add_request(self, branch, state="open", source=None, base="main", **more):
        request = {
            "number": len(self.requests) + 1,
            "branch": branch,
            "state": state,
            "source": source or self.repository,
            "base": base,
            **more,
        }
        self.requests.append(request)
        return request

    def add_comment(self, author, body):
        self.comments.append({"id": len(self.comments) + 1, "author": author, "body": body})
        return self.comments[-1]

    def list_writes(self):
        """Return the method of each call that could change something."""
        return [
            call.method
            for call in self.calls
            if call.method != "GET" and "graphql" not in call.path
        ]

    def answer(self, method, target, token, body):
        self.calls.append(Call(method, target, token))
        if self.instead.get(method):
            return self.instead[method].pop(0)
        if token not in (None, f"Bearer {TOKEN}") or (token is None and method != "GET"):
            return Raw(401, {"message": f"Bad credentials: {token}"})
        url = urlsplit(target)
        reply = self.route(f"{method} {url.path}", dict(parse_qsl(url.query)), body)
        return self.after[method].pop(0) if self.after.get(method) else reply

    def serve_page(self, items, query):
        size = min(int(query.get("per_page", 20)), 100)
        page = int(query.get("page", 1))
        next_page = page + 1 if page * size < len(items) else None
        return Raw(200, items[(page - 1) * size : page * size], self.link_to_page(next_page))

    def save_comment(self, body, number=None):
        if len(body) > self.longest_comment:
            return Raw(422, {"message": "Body is too long"})
        comment = self.comments[int(number) - 1] if number else self.add_comment(self.user, "")
        comment["body"] = body.rstrip()
        return Raw(200 if number else 201, self.format_comment(comment))


class GitHubServer(ForgeServer):
    repository = "team/agent"
    fork = "guest/agent"
    longest_comment = 65_536

    def route(self, call, query, body):
        call = call.replace(f"/api/v3/repos/{self.repository}/", "")
        if call == "GET /api/v3/user":
            return self.serve_user()
        if call == "POST /api/graphql":
            return Raw(200, {"data": {"viewer": {"login": self.user}}})
        if call == "GET pulls":
            return self.serve_pulls(query)
        if call == "POST pulls":
            return self.open_pull(body)
        match = re.fullmatch(r"GET pulls/(\d+)", call)
        if match:
            return self.serve_pull(int(match[1]))
        if re.fullmatch(r"GET issues/\d+/comments", call):
            return self.serve_page(list(map(self.format_comment, self.comments)), query)
        match = re.fullmatch(r"POST issues/\d+/comments|PATCH issues/comments/(\d+)", call)
        if match:
            return self.save_comment(body["body"], match[1])
        return NOT_FOUND

    def serve_user(self):
        if self.user.endswith("[bot]"):
            return Raw(403, {"message": "Resource not accessible"})
        return Raw(200, {"login": self.user})

    def serve_pulls(self, query):
        pulls = []
        for request in reversed(self.requests):
            owner = request["source"].split("/")[0]
            has_head = query["head"] == f"{owner}:{request['branch']}"
            if has_head and query["state"] in ("all", request["state"]):
                pulls.append(self.format_request(request))
        return self.serve_page(pulls, query)

    def serve_pull(self, number):
        if number > len(self.requests):
            return NOT_FOUND
        return Raw(200, self.format_request(self.requests[number - 1]))

    def open_pull(self, fields):
        owner, _, branch = fields["head"].rpartition(":")
        source = f"{owner}/agent" if owner else None
        request = self.add_request(branch, "open", source, fields["base"], title=fields["title"])
        self.bodies.append(fields["body"])
        return Raw(201, self.format_request(request))

    def link_to_page(self, page):
        return {"Link": f'<{self.url}/elsewhere?page={page}>; rel="next"'} if page else {}

    def format_comment(self, comment):
        return {
            "id": comment["id"],
            "user": {"login": comment["author"]} if comment["author"] else None,
            "body": comment["body"],
            "html_url": f"{self.url}/c/{comment['id']}",
        }

    def format_request(self, request):
        return {
            "number": request["number"],
            "html_url": f"{self.url}/r/{request['number']}",
            "state": "open" if request["state"] == "open" else "closed",
            "merged_at": "2025-01-01T00:00:00Z" if request["state"] == "merged" else None,
            "head": {"ref": request["branch"]},
            "base": {"ref": request["base"]},
        }


class GitLabServer(ForgeServer):
    repository = "team/tools/agent"
    fork = "guest/agent"
    longest_comment = 1_000_000

    @property
    def project_ids(self):
        return {self.repository: 1, self.fork: 2}

    def route(self, call, query, body):
        if call == "GET /api/v4/user":
            return Raw(200, {"username": self.user})
        match = re.fullmatch(r"GET /api/v4/projects/([^/]+)", call)
        if match:
            return self.serve_project(unquote(match[1]))
        match = re.fullmatch(r"POST /api/v4/projects/([^/]+)/merge_requests", call)
        if match:
            return self.open_request(unquote(match[1]), body)
        project = quote(self.repository, safe="")
        call = call.replace(f"/api/v4/projects/{project}/merge_requests", "requests")
        if call == "GET requests":
            return self.serve_requests(query)

        match = re.fullmatch(r"(GET|POST|PUT) requests/(\d+)/notes(?:/(\d+))?", call)
        if not match:
            return NOT_FOUND
        method, request, note = match.groups()
        if int(request) > len(self.requests) or (method == "PUT") != bool(note):
            return NOT_FOUND
        if method == "GET":
            return self.serve_notes(query)
        return self.save_comment(body["body"], note)

    def serve_project(self, name):
        if name not in self.project_ids:
            return NOT_FOUND
        return Raw(200, {"id": self.project_ids[name]})

    def serve_requests(self, query):
        from_branch = [
            self.format_request(request)
            for request in reversed(self.requests)
            if request["branch"] == query["source_branch"]
        ]
        in_state = [item for item in from_branch if query["state"] in ("all", item["state"])]
        return self.serve_page(in_state, query)

    def serve_notes(self, query):
        notes = list(map(self.format_comment, self.comments))
        if query.get("sort") != "asc":
            notes.reverse()
        return self.serve_page(notes, query)

    def open_request(self, source, fields):
        if fields.get("target_project_id", self.project_ids[source]) != 1:
            return Raw(422, {"message": "That would be a request to the fork"})
        request = self.add_request(
            fields["source_branch"], "open", source, fields["target_branch"], title=fields["title"]
        )
        self.bodies.append(fields["description"])
        return Raw(201, self.format_request(request))

    def link_to_page(self, page):
        return {"X-Next-Page": str(page or "")}

    def format_comment(self, comment):
        return {
            "id": comment["id"],
            "author": {"username": comment["author"] or "ghost"},
            "body": comment["body"],
            "system": False,
        }

    def format_request(self, request):
        return {
            "iid": request["number"],
            "web_url": f"{self.url}/r/{request['number']}",
            "state": "opened" if request["state"] == "open" else request["state"],
            "source_project_id": self.project_ids[request["source"]],
            "target_branch": request["base"],
        }


class _Handler(BaseHTTPRequestHandler):
    def respond(self):
        body = json.loads(self.rfile.read(int(self.headers.get("content-length", 0))) or "null")
        reply = self.server.answer(self.command, self.path, self.headers.get("authorization"), body)
        if reply is not HANG_UP:
            self.send_response(reply.status)
            for name, value in reply.headers.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(json.dumps(reply.body).encode())

    do_GET = do_POST = do_PUT = do_PATCH = respond

    def log_message(self, *_):
        pass

"""Scripted forges on loopback, which follow the documented REST APIs of GitHub Enterprise and GitLab."""

import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, quote, unquote, urlsplit

from tests.models import Raw

TOKEN = "a-token-for-tests"
NOT_FOUND = Raw(404, {"message": "Not Found"})
HANG_UP = Raw(0)


class ForgeServer(ThreadingHTTPServer):
    daemon_threads = True
    user = "robot"

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.calls, self.comments, self.requests, self.bodies = [], [], [], []
        # By method: replies that stand in for the next calls, or for their answers once the work is done.
        self.instead, self.after = {}, {}
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def add_request(self, branch, state="open", source=None, base="main", **more):
        number = len(self.requests) + 1
        source = source or self.repository
        self.requests.append(
            {"number": number, "branch": branch, "state": state, "source": source, "base": base}
            | more
        )
        return self.requests[-1]

    def add_comment(self, author, body):
        self.comments.append({"id": len(self.comments) + 1, "author": author, "body": body})
        return self.comments[-1]

    def writes(self):
        return [
            method for method, path, _ in self.calls if method != "GET" and "graphql" not in path
        ]

    def answer(self, method, target, token, body):
        self.calls.append((method, target, token))
        if self.instead.get(method):
            return self.instead[method].pop(0)
        if token not in (None, f"Bearer {TOKEN}") or (token is None and method != "GET"):
            return Raw(401, {"message": f"Bad credentials: {token}"})
        url = urlsplit(target)
        reply = self.route(f"{method} {url.path}", dict(parse_qsl(url.query)), body)
        return self.after[method].pop(0) if self.after.get(method) else reply

    def page(self, items, query):
        size, page = min(int(query.get("per_page", 20)), 100), int(query.get("page", 1))
        return Raw(
            200,
            items[(page - 1) * size : page * size],
            self.paging(page + 1, page * size < len(items)),
        )

    def save(self, body, number=None):
        if len(body) > self.longest:
            return Raw(422, {"message": "Body is too long"})
        comment = self.comments[int(number) - 1] if number else self.add_comment(self.user, "")
        comment["body"] = body.rstrip()
        return Raw(200 if number else 201, self.comment(comment))


class GitHubServer(ForgeServer):
    repository, fork, longest = "team/agent", "guest/agent", 65_536

    def route(self, call, query, body):
        call = call.replace(f"/api/v3/repos/{self.repository}/", "")
        if call == "GET /api/v3/user":
            is_app = self.user.endswith("[bot]")
            return (
                Raw(403, {"message": "Resource not accessible"})
                if is_app
                else Raw(200, {"login": self.user})
            )
        if call == "POST /api/graphql":
            return Raw(200, {"data": {"viewer": {"login": self.user}}})
        if call == "GET pulls":
            found = [
                one
                for one in self.requests
                if query["head"] == f"{one['source'].split('/')[0]}:{one['branch']}"
            ]
            found = [one for one in found if query["state"] in ("all", one["state"])]
            return self.page([self.pull(one) for one in reversed(found)], query)
        if call == "POST pulls":
            owner, _, branch = body["head"].rpartition(":")
            made = self.add_request(
                branch, source=owner and f"{owner}/agent", base=body["base"], title=body["title"]
            )
            self.bodies.append(body["body"])
            return Raw(201, self.pull(made))
        if (found := re.fullmatch(r"GET pulls/(\d+)", call)) and int(found[1]) <= len(
            self.requests
        ):
            return Raw(200, self.pull(self.requests[int(found[1]) - 1]))
        if re.fullmatch(r"GET issues/\d+/comments", call):
            return self.page(list(map(self.comment, self.comments)), query)
        if found := re.fullmatch(r"POST issues/\d+/comments|PATCH issues/comments/(\d+)", call):
            return self.save(body["body"], found[1])
        return NOT_FOUND

    def paging(self, following, has_more):
        return {"Link": f'<{self.url}/elsewhere?page={following}>; rel="next"'} if has_more else {}

    def comment(self, one):
        user = one["author"] and {"login": one["author"]}
        return {
            "id": one["id"],
            "user": user,
            "body": one["body"],
            "html_url": f"{self.url}/c/{one['id']}",
        }

    def pull(self, one):
        return {
            "number": one["number"],
            "html_url": f"{self.url}/r/{one['number']}",
            "state": "open" if one["state"] == "open" else "closed",
            "merged_at": "2025-01-01T00:00:00Z" if one["state"] == "merged" else None,
            "head": {"ref": one["branch"]},
            "base": {"ref": one["base"]},
        }


class GitLabServer(ForgeServer):
    repository, fork, longest = "team/tools/agent", "guest/agent", 1_000_000

    def route(self, call, query, body):
        ids = {self.repository: 1, self.fork: 2}
        if call == "GET /api/v4/user":
            return Raw(200, {"username": self.user})
        if (found := re.fullmatch(r"GET /api/v4/projects/([^/]+)", call)) and unquote(
            found[1]
        ) in ids:
            return Raw(200, {"id": ids[unquote(found[1])]})
        if found := re.fullmatch(r"POST /api/v4/projects/([^/]+)/merge_requests", call):
            source = unquote(found[1])
            if body.get("target_project_id", ids[source]) != 1:
                return Raw(422, {"message": "That would be a request to the fork"})
            made = self.add_request(
                body["source_branch"], "open", source, body["target_branch"], title=body["title"]
            )
            self.bodies.append(body["description"])
            return Raw(201, self.merge_request(made))
        call = call.replace(
            f"/api/v4/projects/{quote(self.repository, safe='')}/merge_requests", ""
        )
        if call == "GET ":
            found = [
                self.merge_request(one)
                for one in self.requests
                if one["branch"] == query["source_branch"]
            ]
            return self.page(
                [one for one in reversed(found) if query["state"] in ("all", one["state"])], query
            )
        found = re.fullmatch(r"(GET|POST|PUT) /(\d+)/notes(?:/(\d+))?", call)
        if not found or int(found[2]) > len(self.requests) or (found[1] == "PUT") != bool(found[3]):
            return NOT_FOUND
        if found[1] == "GET":
            return self.page(
                list(map(self.comment, self.comments))[:: 1 if query.get("sort") == "asc" else -1],
                query,
            )
        return self.save(body["body"], found[3])

    def paging(self, following, has_more):
        return {"X-Next-Page": str(following) if has_more else ""}

    def comment(self, one):
        return {
            "id": one["id"],
            "author": {"username": one["author"] or "ghost"},
            "body": one["body"],
            "system": False,
        }

    def merge_request(self, one):
        return {
            "iid": one["number"],
            "web_url": f"{self.url}/r/{one['number']}",
            "state": "opened" if one["state"] == "open" else one["state"],
            "source_project_id": 1 if one["source"] == self.repository else 2,
            "target_branch": one["base"],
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

"""One of everything that has a page, and a crawler that finds those pages by their links."""

import html
import re
from collections import Counter
from urllib.parse import parse_qs, urlsplit

from starlette.routing import compile_path

from syncd.web.app import list_routes

_LINK = re.compile(r'href="(/[^"#]*)')
_CONFIG = {
    "format": 1,
    "models": {"parrot": {"command": ["cat"]}},
    "agents": {"stub": {"command": ["seq", "10000"]}},
}


def add_activity(repo, *, text="Plain words", cases=2, iterations=2):
    """Add a walk and a chain that wait for a person, a conversation, and a suite's results.

    `text` goes wherever a definition or a record holds free text.
    """
    criterion = {"id": "tone", "description": text, "verification_method": "manual"}
    step = {"directive": "write", "deliverables": ["GUIDE.md"], "acceptance_criteria": [criterion]}
    repo.commit(
        {
            ".syncd.yaml": _CONFIG,
            "directives/helpers/count.yaml": {"description": text},
            "directives/write.yaml": {
                "description": text,
                "instructions": text,
                "keywords": [text],
                "helpers": ["count"],
                "roadblocks": [{"issue": text, "resolution": text}],
            },
            "directives/spec.yaml": {
                "description": text,
                "requirements": [{"id": "guide", "title": text}],
                "acceptance_criteria": [criterion | {"requirement_ids": ["guide"]}],
            },
            "directives/proofread.yaml": {"skill": "skills/proofread"},
            "skills/proofread/SKILL.md": "---\nname: proofread\ndescription: Read.\n---\nRead.\n",
            "skills/proofread/notes.md": text,
            "paths/document.yaml": {"description": text, "steps": [step, "proofread"]},
            "paths/launch.yaml": {
                "specification": "spec",
                "contracts": [{"id": "guide", "requirement_ids": ["guide"], "description": text}],
            },
            "evals/answers.yaml": {
                "directives": ["answer"],
                "cases": [_build_case(number, text) for number in range(cases)],
            },
        },
        message=text,
    )
    for number in range(iterations):
        answer = {"description": text, "instructions": f"{text} Version {number}."}
        repo.commit({"directives/answer.yaml": answer})
        repo.syncd("trust", "--yes")
        repo.run("eval", "answers")
    repo.run("run", "document", "--agent", "stub", "--task", text, "--project", "unattended")

    repo.syncd("start", "document", "--project", "guide")
    repo.syncd("claim", "launch/guide")
    repo.commit({"GUIDE.md": text})
    repo.run("done", "write", "--note", text, "--project", "guide")
    repo.run("done", "launch/guide", "--note", text)


def _build_case(number, text):
    return {
        "id": f"case-{number}",
        "category": f"kind-{number % 3}",
        "prompt": f"{text} Question {number}.",
        "assertions": [{"contains": "Question"}, {"contains": f"Version {number % 2}"}],
    }


def list_first_links(repo):
    """List Home, and the pages that a crawl of a few of each view could miss."""
    (walk,) = repo.column("select walk_id from project_state where project_id = 'unattended'")
    walks = [f"/walks/{walk}?", f"/walks/{walk}/files?"]
    return ["/?", "/directives/write?", "/directives/proofread?", *walks]


def list_patterns():
    return [route.pattern for route in list_routes() if route.method == "GET"]


def find_pattern(link):
    path = urlsplit(link).path
    matches = (pattern for pattern in list_patterns() if compile_path(pattern)[0].match(path))
    return next(matches, None)


def name_view(link):
    """Name what a link leads to by its route and the keys of its query."""
    keys = sorted(parse_qs(urlsplit(link).query).keys() - {"token"})
    return f"{find_pattern(link)}?{'&'.join(keys)}".rstrip("?")


def crawl(client, origin, first_links, most_of_a_view):
    """Yield each link and its response, for a few pages of every view that can be reached."""
    links = list(first_links)
    seen = set(links)
    counts = Counter()
    for link in links:
        response = client.get(origin + link, follow_redirects=True)
        yield link, response
        for found in map(html.unescape, _LINK.findall(response.text)):
            if found not in seen and not found.startswith("/static/"):
                seen.add(found)
                counts[name_view(found)] += 1
                if counts[name_view(found)] <= most_of_a_view:
                    links.append(found)

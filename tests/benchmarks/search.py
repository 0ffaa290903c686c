"""How often `find` is right, and how fast: `python -m tests.benchmarks.search [SKILLS...]`.

MetaTool is read from TEST_DATA. Each of SKILLS is a folder of skills with `evals/evals.json`,
whose prompts are the requests. The model is downloaded if need be.
"""

import csv
import json
import os
import re
import statistics
import sys
import time
from pathlib import Path

import syncd
from syncd.core.formats.front_matter import read_front_matter
from tests.benchmarks.library import library, scratch_repo
from tests.benchmarks.timing import seconds_of
from tests.repos import SYNCD

MODEL = "Xenova/all-MiniLM-L6-v2"
CONFIGS = {"words": "format: 1\n", "model": f"format: 1\nsearch: {{embeddings: {MODEL}}}\n"}
LEAST_RIGHT = {"words": 0.31, "model": 0.52}
DIRECTIVES = 10_000
MOST_SECONDS = 0.1
# The library has few words, so each of these is in nearly every directive: the slowest case.
REQUESTS = (
    "review the change and merge the branch",
    "please verify that the release build is on the server, then update the issue for the user",
    "deploy",
    "zebra",
)


def make_name(title):
    """`ResearchHelper` cannot name a directive, and becomes `research_helper`."""
    breaks = r"[^A-Za-z0-9]+|(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])"
    return re.sub(breaks, "_", title).lower()


def read_metatool(folder):
    tools = json.loads((folder / "plugin_des.json").read_text())
    directives = {make_name(tool): {"description": words} for tool, words in tools.items()}
    with open(folder / "all_clean_data.csv", newline="") as stream:
        requests = [(row["Query"], make_name(row["Tool"])) for row in csv.DictReader(stream)]
    return directives, {"tuned": requests[10::20], "held out": requests[::20]}


def read_skills(folders):
    directives = {}
    requests = []
    for file in sorted(file for folder in folders for file in Path(folder).glob("*/SKILL.md")):
        name = file.parent.name
        skill = read_front_matter(file.read_text())
        directives[name] = {
            "description": skill.get_text("description"),
            "instructions": skill.body,
        }
        requests += [(prompt, name) for prompt in read_prompts(file.parent)]
    tuned = set(sorted(directives)[::2])
    return directives, {
        "tuned": [request for request in requests if request[1] in tuned],
        "held out": [request for request in requests if request[1] not in tuned],
    }


def read_prompts(skill):
    """Yield the short prompts that should lead to a skill, and do not name it."""
    file = skill / "evals/evals.json"
    cases = json.loads(file.read_text()) if file.exists() else []
    if isinstance(cases, dict):
        cases = cases.get("evals") or cases.get("cases") or []
    for case in cases:
        prompt = case.get("prompt") or case.get("question") or ""
        is_negative = case.get("should_trigger") is False or "neg" in str(case.get("id"))
        is_for_skill = case.get("expected_skill", skill.name) == skill.name and not is_negative
        names_skill = "-" in skill.name and skill.name in prompt.lower()
        if is_for_skill and not names_skill and 0 < len(prompt) < 500:
            yield prompt


def wait_for_model(opened):
    opened.find("anything")
    while any("in the background" in warning for warning in opened.warnings):
        time.sleep(2)
        opened.find("anything")
    assert not any("words alone" in warning for warning in opened.warnings), opened.warnings


def measure_accuracy(title, directives, splits):
    """Return the share of held-out requests that get the right directive first, by ranking."""
    files = {
        f"directives/{name}.yaml": json.dumps(directive, ensure_ascii=False)
        for name, directive in directives.items()
    }
    shares = {}
    with scratch_repo(files) as repo, syncd.open(repo.path) as opened:
        for ranking, config in CONFIGS.items():
            repo.commit({".syncd.yaml": config})
            wait_for_model(opened)
            assert len(opened.list("directives")) == len(directives), opened.warnings
            for split, requests in splits.items():
                right = sum(
                    [match["name"] for match in opened.find(text, limit=1)] == [name]
                    for text, name in requests
                )
                share = right / len(requests)
                shares[ranking, split] = share
                print(f"{title} ({len(files)}), {ranking}, {split}: {share:.1%} of {len(requests)}")
    return shares


def measure_speed():
    """Return the slowest request's median time through the daemon."""
    medians = []
    with scratch_repo(library(DIRECTIVES)) as repo, syncd.open(repo.path) as opened:
        opened.status()
        repo.syncd("daemon", "start")
        for ranking, config in CONFIGS.items():
            repo.commit({".syncd.yaml": f"# {ranking}\n{config}"})
            opened.status()
            began = time.perf_counter()
            wait_for_model(opened)
            print(f"{DIRECTIVES:,}, {ranking}: ready in {time.perf_counter() - began:.0f} s")
            for request in REQUESTS:
                answer = statistics.median(time_call(opened, request) for _ in range(21))
                command = [*SYNCD, "find", request]
                whole = statistics.median(seconds_of(command, repo.path) for _ in range(5))
                print(f"  {answer * 1000:4.0f} ms, as a command {whole * 1000:4.0f} ms: {request}")
                medians.append(answer)
    print(f"Load average: {os.getloadavg()[0]:.1f}")
    return max(medians)


def time_call(opened, request):
    began = time.perf_counter()
    opened.find(request)
    return time.perf_counter() - began


def main(skill_folders):
    misses = []
    if "TEST_DATA" in os.environ:
        metatool = read_metatool(Path(os.environ["TEST_DATA"]) / "metatool")
        shares = measure_accuracy("MetaTool", *metatool)
        for ranking, least in LEAST_RIGHT.items():
            if shares[ranking, "held out"] < least:
                misses.append(f"{ranking}: right for less than {least:.0%}")
    if skill_folders:
        measure_accuracy("Skills", *read_skills(skill_folders))
    if measure_speed() > MOST_SECONDS:
        misses.append(f"slower than {MOST_SECONDS} s")
    sys.exit("; ".join(misses) or None)


if __name__ == "__main__":
    main(sys.argv[1:])

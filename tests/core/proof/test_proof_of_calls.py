import random
from collections import Counter

from syncd.core.definitions.paths.build import build_path
from syncd.core.definitions.paths.calls import expand_calls
from syncd.core.engine import walk as engine
from syncd.core.engine.transitions import moves
from syncd.core.proof.prover import prove
from tests.core.proof import brute_force, brute_force_calls
from tests.core.proof.random_paths import random_calls
from tests.core.proof.test_proof import BLOCKS, NO_EXIT, as_findings


def build(outer, callees, directives):
    expanded = {}
    for name, callee in callees.items():
        expanded[name] = expand_calls(callee, expanded)
    return build_path("outer", expand_calls(outer, expanded), directives)


def test_the_proof_equals_a_search_of_every_state():
    seen = Counter()
    for seed in range(300):
        documents = random_calls(seed)
        expected = brute_force.list_findings(brute_force_calls.Exploration(*documents))
        problems = prove(build(*documents))
        assert as_findings(problems).keys() == expected.keys(), (seed, documents)
        if NO_EXIT in expected:
            assert problems[0].step in expected[NO_EXIT], (seed, documents)
        seen.update([finding[0] for finding in expected] or ["nothing"])
    assert len(seen) >= 7, f"the generator must produce nearly every kind of finding: {seen}"


def walk_at_random(path, rng):
    """Return a walk that has gone as far as it can with no person, or None if none starts."""
    state = {key: rng.choice(values) for key, values in brute_force.UNIVERSE.items()}
    state = {key: value for key, value in state.items() if value is not None}
    if engine.obstacles_to_start(path, state):
        return None
    walk = engine.begin(path, state)
    while walk.status == "active":
        outcome, move = rng.choice(list(moves(path.steps[walk.step]).items()))
        report = {
            key: rng.choice([v for v in brute_force.UNIVERSE[key] + [False] if spec.accepts(v)])
            for key, spec in move.reports.items()
        }
        walk = engine.finish(path, walk, outcome, report)
    return walk


def test_a_walk_that_counts_its_retries_is_blocked_only_where_the_proof_says():
    blocked = 0
    for seed in range(300):
        path = build(*random_calls(seed))
        foreseen = {path.find_first_step(p.step) for p in prove(path) if p.code in BLOCKS}
        rng = random.Random(seed)
        for walk in (walk_at_random(path, rng) for _ in range(30)):
            if walk and walk.status == "blocked":
                blocked += 1
                assert walk.step in foreseen, seed
    assert blocked > 500


def replay(path, problem):
    walk = engine.begin(path, problem.start_state)
    for event in problem.trace:
        if event["event"] == "wait":
            state = {**walk.state, **event["set"]}
            state = {key: value for key, value in state.items() if key not in event["unset"]}
            walk = engine.reconsider(path, walk._replace(state=state), "")
        elif event["event"] not in ("unmet", "arrive"):
            assert walk.step == event["step"]
            walk = engine.finish(path, walk, event["event"], event["set"])
    return walk


def test_a_trace_across_calls_replays_to_its_block():
    replayed = 0
    for seed in range(300):
        outer, callees, directives = random_calls(seed)
        for document in (outer, *callees.values()):
            for step in document["steps"]:
                step.update(max_retries=1000, max_visits=1000)
        path = build(outer, callees, directives)
        for problem in prove(path):
            events = [event["event"] for event in problem.trace or ()]
            if problem.code in BLOCKS and not any(kind.startswith("out_of") for kind in events):
                walk = replay(path, problem)
                assert (walk.status, walk.step) == ("blocked", path.find_first_step(problem.step))
                replayed += 1
    assert replayed > 100

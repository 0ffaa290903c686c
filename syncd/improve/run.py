"""`syncd improve`: searches for better instructions, and proposes them if they hold up."""

from contextlib import closing

import msgspec

from syncd.base import files
from syncd.base.canonical import hash_values
from syncd.base.codes import Code
from syncd.base.errors import Refusal
from syncd.base.replies.improvements import Improved
from syncd.base.wording import did_you_mean, some
from syncd.effects.models import ModelSpec
from syncd.effects.trust import Command
from syncd.evals.events import Listener, ignore_event
from syncd.evals.load import find_runnable_suite
from syncd.evals.source_tree import SourceTree
from syncd.evals.spending import Purse
from syncd.improve.allowance import Allowance
from syncd.improve.description import write_message
from syncd.improve.loop import Loop
from syncd.improve.proposer import ModelProposer
from syncd.improve.search import Notes, SearchContext
from syncd.improve.session import Session, Tell, build_allowance, open_session, tell_no_one
from syncd.proposals.propose import propose_blobs
from syncd.repo.checkout import Checkout
from syncd.repo.lookup import require_positive
from syncd.repo.revisions import load_revision_quietly
from syncd.storage.git.proposal_base import resolve_base
from syncd.storage.git.proposal_branches import find_blobs


def improve(
    checkout: Checkout,
    suite: str,
    *,
    model: str,
    candidates: int = 8,
    max_calls: int | None = None,
    max_cost: float | None = None,
    push: bool = False,
    _listener: Listener = ignore_event,
    _tell: Tell = tell_no_one,
) -> Improved:
    """Have `model` rewrite a suite's instructions from its failures, and test the best text.

    It is proposed only if it is better on the held-out cases. Otherwise `ok` is false, and `reason`
    says why. `max_calls` and `max_cost` limit this call, and the next goes on where it stopped.
    """
    require_positive("candidates", candidates)
    allowance = build_allowance(max_calls, max_cost)
    with open_session(checkout, suite, allowance, _listener) as session:
        spec = _find_proposer(session, model, allowance)
        base = _choose_base(checkout, session)
        key = hash_values(session.suite.content, session.start.texts, spec.identity)[:16]
        notes_file = checkout.location.clone_path("improve", f"{session.suite.name}.{key}.json")
        notes = _read_notes(notes_file)
        if notes.candidates:
            _tell(f"Going on after candidate {len(notes.candidates)}.")

        with (
            _open_source_tree(checkout, session, spec) as tree,
            closing(ModelProposer(session.runtime, spec, tree.path, allowance)) as proposer,
        ):
            context = SearchContext(
                rules=session.rules,
                trials=session.trials,
                proposer=proposer,
                allowance=allowance,
                notes=notes,
                save_notes=lambda: files.replace(notes_file, msgspec.json.encode(notes)),
                tell=_tell,
            )
            loop = Loop(context, session.start)
            texts = loop.run(candidates)

        reply = loop.reply
        if texts:
            blobs = session.variants.build(texts).blobs
            message = write_message(reply, spec.label)
            proposal = propose_blobs(checkout, lambda *_: blobs, message, push=push, base=base)
            reply["proposal"] = proposal["branch"]
            reply["request"] = proposal["request"]
        return reply


def _find_proposer(session: Session, name: str, allowance: Allowance) -> ModelSpec:
    """Return the model, once it is sure that the search may call all that it needs."""
    revision = session.suite.revision
    known = list(revision.config.get("models", {}))
    if name not in known:
        hint = "add it under `models` in .syncd.yaml, and commit that"
        if known:
            hint += f"; HEAD has {some(known)}"
        raise Refusal(
            Code.NOT_FOUND, f"there is no model `{name}`", did_you_mean(name, known, hint)
        )
    spec = revision.model(name)
    Purse(allowance.max_cost).require_price(spec)
    session.runtime.trust.require(spec.grant)
    session.trials.require_runnable()
    return spec


def _choose_base(checkout: Checkout, session: Session) -> str | None:
    """Return None for the usual base if the measurements hold there, and else HEAD's commit."""
    suite = session.suite
    head = suite.revision.commit
    usual = resolve_base(checkout.store, None)
    if usual.commit == head:
        return None
    there = find_runnable_suite(load_revision_quietly(checkout, usual.commit), suite.name)
    changeable = session.variants.files
    old_blobs = find_blobs(checkout.store, usual.commit, changeable)
    has_same_files = old_blobs == find_blobs(checkout.store, head, changeable)
    if there and there.content == suite.content and has_same_files:
        return None
    checkout.warn(f"{suite.name} differs on {usual.branch}, so a proposal starts from HEAD")
    return head


def _open_source_tree(checkout: Checkout, session: Session, spec: ModelSpec) -> SourceTree:
    inputs = list(spec.grant.inputs) if isinstance(spec.grant, Command) else []
    commit = session.suite.revision.commit
    return SourceTree(checkout.location, commit, is_head=True, files=inputs)


def _read_notes(file: str) -> Notes:
    try:
        return msgspec.json.decode(files.read(file) or b"{}", type=Notes)
    except msgspec.DecodeError:
        return Notes()  # The search starts again. Its attempts and looks are still on record.

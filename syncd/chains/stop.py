"""Stop a chain, along with the chains that were spawned for it alone."""

from syncd.base.codes import Code
from syncd.base.errors import Refusal
from syncd.base.hints import Call, Hint
from syncd.base.replies.core import Position
from syncd.base.wording import some
from syncd.chains.log import append_to_chain
from syncd.chains.position import chain_position
from syncd.chains.spawning import list_descendants
from syncd.chains.status import load_chain
from syncd.core.engine.walk_state import ENDED
from syncd.effects.secrets import Masker
from syncd.repo.arguments import clean_text
from syncd.repo.checkout import Checkout


def stop_chain(checkout: Checkout, name: str, reason: str | None) -> Position:
    reason = clean_text(reason, "reason", Masker(checkout.config()))
    with append_to_chain(checkout) as log:
        status = load_chain(checkout, name).status
        if status in ("idle", *ENDED):
            message = f"the chain {name} is {status}, so there is nothing to stop"
            hint = Hint(Call("status"), " lists the chains under way")
            raise Refusal(Code.NO_WALK, message, hint, status=status)
        spawned = _list_spawned_for_it_alone(checkout, name)
        for chain in (*spawned, name):
            log.stop(chain, reason)
    if spawned:
        checkout.warn(f"this also stops what it spawned: {some(spawned)}")
    return chain_position(checkout, name)


def _list_spawned_for_it_alone(checkout: Checkout, name: str) -> list[str]:
    """List the chains under way below this one that no other chain still waits for."""
    chains = checkout.records().chains
    descendants = list_descendants(checkout, name)
    stopping = [child for child in descendants if load_chain(checkout, child).status not in ENDED]

    def is_still_needed(child: str) -> bool:
        parents = {spawner.chain for spawner in chains.spawners(child)}
        return not all(map(chains.is_stopped, parents - {name, *stopping}))

    # A chain that is spared still needs those that it spawns, so this repeats.
    while any(map(is_still_needed, stopping)):
        stopping = [child for child in stopping if not is_still_needed(child)]
    return stopping

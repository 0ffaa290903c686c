"""Kills one command again and again, and has the next command go on from there."""

from collections import Counter

from tests.faults.forking import Kill

BETWEEN_WRITES = "between writes"
NEVER = Kill(write=-1, seconds=0, is_whole_group=False, call=0)  # It has the calls counted.
_SHARE_TIMED = 0.25  # Only these can land inside git, SQLite or libgit2.
_SHARE_KILLED_AGAIN = 0.5  # The command that follows a kill may be killed too.
_MOST_TRIES_FOR_A_KILL = 20


def choose_kill(chance, sample):
    """Choose a moment in one of the writes that the command made when it last ran whole."""
    write = chance.randrange(len(sample.writes))
    is_whole_group = chance.random() < 0.5
    share = chance.random()
    if chance.random() < _SHARE_TIMED:
        return Kill(write, share * sample.writes[write], is_whole_group)
    return Kill(write, 0, is_whole_group, call=int(share * sample.calls[write]))


def kill_repeatedly(victim, forks, count, chance):
    """Kill the victim so many times. Return how many kills landed in each kind of write."""
    landed = Counter()
    numbers = iter(range(_MOST_TRIES_FOR_A_KILL * (count + 1)))

    def run(kill):
        arguments = victim.prepare(next(numbers))
        ended = forks.run(victim.repo, *arguments, kill=kill)
        try:
            assert ended.code in (0, None), f"cannot go on: {ended}"
            assert ended.code == 0 or kill is not NEVER, f"it hung: {ended}"
            if ended.code == 0:
                victim.accept(ended.reply)
            victim.check_after_kill()
        except AssertionError as error:
            error.add_note(f"in {arguments}, with {kill}, after {landed.total()} kills")
            raise
        return ended

    sample = run(NEVER)
    # On a busy machine, each of a few timed kills may come too late for its write.
    while landed.total() < count or landed[BETWEEN_WRITES] == landed.total() > 0:
        ended = run(choose_kill(chance, sample))
        # A kill that came after the answer interrupted nothing, and is not counted.
        if ended.code is None:
            landed[ended.killed_in or BETWEEN_WRITES] += 1
        if landed.total() >= count or chance.random() >= _SHARE_KILLED_AGAIN:
            whole = run(NEVER)
            if len(whole.writes) >= len(sample.writes) - 1 > 0:
                sample = whole
    victim.check_at_end()
    return landed

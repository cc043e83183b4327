"""FOLDLAB_MONKEY="actions seed" makes a longer run, which with `-s` also prints its memory."""

import gc
import os
import sys

from tests.gui.monkey import Monkey

ACTIONS, SEED = map(int, os.environ.get("FOLDLAB_MONKEY", "500 0").split())
ROUND = 100


def test_random_use_raises_nothing_and_shows_a_fresh_analysis(user):
    monkey = Monkey(user, SEED)
    for done in range(ROUND, ACTIONS + 1, ROUND):
        monkey.run(ROUND)
        gc.collect()
        if done % 1000 == 0:
            import resource

            peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1024**2 if sys.platform == "darwin" else 1024)
            print(f"{done:,} actions, {monkey.checks:,} checks, peak memory {peak:.0f} MB")
    assert monkey.checks > ACTIONS / 20
    user.window.document.undo()  # so that the window closes mid-computation

"""The global generators of `random` and `numpy.random`, which a policy may draw from.

Seeded before each game, they make such a policy repeat, as long as its games do not overlap.
"""

import random
import sys
from collections.abc import Iterator
from contextlib import contextmanager


def seed_generators(seed: int) -> None:
    random.seed(seed)
    if seed_numpy := getattr(sys.modules.get("numpy.random"), "seed", None):
        seed_numpy(seed)


@contextmanager
def generators_restored() -> Iterator[None]:
    """Put them back afterwards as they were, for the caller's own draws."""
    numpy = sys.modules.get("numpy.random")
    plain_state, numpy_state = random.getstate(), numpy and numpy.get_state()
    try:
        yield
    finally:
        random.setstate(plain_state)
        if numpy:
            numpy.set_state(numpy_state)

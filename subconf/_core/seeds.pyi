"""From a user's seed to a kernel's. The kernel is in csrc/base/seed.h."""

def first_bits(seed: int) -> int:
    """The first 64 bits that ``numpy.random.default_rng(seed)`` draws, for a seed below 2^64."""

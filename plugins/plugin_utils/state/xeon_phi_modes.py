"""The memory modes of a Xeon Phi node, as PBS spells them."""

from dataclasses import dataclass

NUMA_MODES = ("a2a", "snc2", "snc4", "hemi", "quad")
CACHE_PERCENTS = {"flat": "0", "split": "25", "equal": "50", "cache": "100"}
MODES = tuple(f"{numa}_{percent}" for numa in NUMA_MODES for percent in CACHE_PERCENTS.values())


@dataclass(frozen=True)
class Capabilities:
    """The modes that each nid supports, or why the hook could not work."""

    modes: dict[int, tuple[str, ...]]
    problem: str = ""

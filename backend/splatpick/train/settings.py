"""How long and how finely to train."""

from dataclasses import dataclass, replace
from typing import Self


@dataclass(frozen=True)
class Rates:
    """Adam's learning rates. That of the means is in scene depths, and falls by `means_decay` over the training."""

    means: float = 1.5e-3
    means_decay: float = 0.02
    quats: float = 8e-3
    log_scales: float = 2e-2
    logits: float = 0.05
    colour: float = 1e-2
    harmonics: float = 3e-3
    identities: float = 0.02
    classifier: float = 5e-3


@dataclass(frozen=True)
class Training:
    steps: int
    colour_steps: int  # the first of them, which come before the masks
    identity_steps: int  # the next, which learn the identities; the rest train with fixed IDs
    small_steps: int  # the first of them, which train at half size
    budget: int  # splats
    seeds: int  # splats at the start
    depth_views: int = 96  # photos whose depth places the seeds; with none, the solve's points are the seeds
    degree: int = 2  # of the harmonics
    densify_every: int = 60
    densify_until: float = 0.65  # share of the steps
    fade: float = 0.1  # pull towards transparency, in pixels' worth of loss, that clears away useless splats
    thing_priority: float = 3  # things are seen close up, so they deserve finer splats than backgrounds
    from_votes: bool = True  # whether identities start from the masks' votes, or at random
    identity_weight: float = 0.1
    neighbour_weight: float = 0.1
    purity_weight: float = 0.2
    solid_weight: float = 0.1  # for a thing drawn alone to fill its mask
    spill_weight: float = 0.5  # and to stay within it
    hidden_weight: float = 0.05  # also behind other things
    rates: Rates = Rates()

    def for_photos(self, count: int) -> Self:
        """Past 120 photos a capture usually covers more ground, and gets more steps: the square root as many."""
        scale = max(1, count / 120) ** 0.5
        names = "steps", "colour_steps", "identity_steps", "small_steps", "densify_every"
        return replace(self, **{name: round(getattr(self, name) * scale) for name in names})

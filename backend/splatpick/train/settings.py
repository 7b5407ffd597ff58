"""How long and how finely to train."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Rates:
    """Adam's learning rates. That of the means is in scene depths, and falls by `means_decay` over the training."""

    means: float = 8e-4
    means_decay: float = 0.02
    quats: float = 4e-3
    log_scales: float = 1e-2
    logits: float = 0.05
    colour: float = 1e-2
    harmonics: float = 1e-3
    identities: float = 0.02
    classifier: float = 5e-3


@dataclass(frozen=True)
class Training:
    steps: int
    warm_up: int  # the first of those steps, which come before the masks and train colour alone
    budget: int  # splats
    seeds: int  # splats at the start
    depth_views: int  # photos whose depth places the seeds
    degree: int = 2  # of the harmonics
    small_until: float = 0.4  # share of the steps that train at half size
    densify_every: int = 60
    densify_until: float = 0.65  # share of the steps
    fade: float = 0.01  # pull towards transparency, in pixels' worth of loss, that clears away useless splats
    rates: Rates = Rates()

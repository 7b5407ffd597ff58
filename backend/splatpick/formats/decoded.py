"""From the logarithms and logits that files hold, to splats."""

from typing import TYPE_CHECKING

import numpy as np

from ..core.arrays import Floats
from ..core.splats import Splats

if TYPE_CHECKING:
    from gsply import GSData


def from_gsply(data: "GSData") -> Splats:
    rest = [data.shN] if data.shN is not None and data.shN.size else []
    sh = np.concatenate([data.sh0[:, None], *rest], 1)
    return Splats(data.means, data.quats, np.exp(data.scales), sigmoid(data.opacities), sh)


def sigmoid(logits: Floats) -> Floats:
    """scipy's takes longer to import than a refusal may."""
    return 1 / (1 + np.exp(-logits))

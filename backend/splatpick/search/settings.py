"""How the bags are filled."""

from dataclasses import dataclass

SIGLIP = "timm/ViT-B-16-SigLIP2"


@dataclass(frozen=True)
class Bagging:
    views: int = 0  # photos to choose from
    size: int = 0  # embeddings of one object, at most
    crops: int = 0  # in all; many objects get smaller bags, though never under two
    published: bool = False  # the paper's way instead: every tracked mask, cut out on black, ranked by relevancy
    model: str = SIGLIP
    in_place: float = 0.7  # weight of how an object looks in the untouched photo, beside its cut-out's 1


def is_calibrated(model: str, published: bool) -> bool:
    """The search's thresholds hold for one model and one way of embedding."""
    return model == SIGLIP and not published

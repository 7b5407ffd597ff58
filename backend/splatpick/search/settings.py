"""How the bags are filled."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Bagging:
    views: int  # photos to choose from
    size: int  # embeddings of one object, at most
    crops: int  # in all; many objects get smaller bags, though never under two
    context: float = 1.0  # how much of an object's surroundings its pictures keep
    published: bool = False  # the paper's way: every view, cut out on black, and ranked by relevancy alone
    model: str = "timm/ViT-B-16-SigLIP2"

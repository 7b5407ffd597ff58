"""What a search returns."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Match:
    object_id: int
    score: float  # from 0 to 1


@dataclass(frozen=True)
class Answer:
    text: str
    matches: list[Match]  # best first; never both a whole and its part; empty if the scene holds no such thing
    nearest: list[Match]  # the best of the others, to offer instead

    @property
    def object_ids(self) -> list[int]:
        return [match.object_id for match in self.matches]

    @property
    def best_guess(self) -> list[int]:
        """The matches, or else the nearest object: for a text that is known to name something in the scene."""
        return [match.object_id for match in self.matches or self.nearest[:1]]

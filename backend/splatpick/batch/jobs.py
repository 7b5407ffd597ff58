"""What a batch asks for, and what comes of it."""

from dataclasses import dataclass, field
from pathlib import Path

from ..core.answers import Answer
from ..presets import Preset

MARKER = ".splatpick-batch"  # in the output folder, which it marks as a batch's
SUMMARY = "summary.json"


@dataclass(frozen=True)
class Job:
    folder: Path  # for all that it writes
    source: Path  # a capture, or a finished scene
    builds: bool  # whether the source is a capture
    texts: list[str] = field(default_factory=list)
    preset: Preset | None = None
    device: str = "auto"
    splats: Path | None = None
    sam: str | None = None
    clip: str | None = None
    format: str = "ply"
    split: bool = False
    masks: bool = False

    @property
    def name(self) -> str:
        return self.folder.name

    @property
    def scene(self) -> Path:
        return self.folder / "scene" if self.builds else self.source

    @property
    def strip(self) -> Path:
        """Its row of the contact sheet."""
        return self.folder / "found.png"


@dataclass(frozen=True)
class Batch:
    output: Path
    jobs: list[Job]


@dataclass(frozen=True)
class Result:
    name: str
    state: str  # "built", "searched", "skipped" or "failed"
    status: int  # the exit status that the job alone would give
    seconds: float = 0
    error: str | None = None
    answers: list[Answer] = field(default_factory=list)
    files: list[str] = field(default_factory=list)  # from the job's folder

"""The command that searches one scene, or a whole library of them."""

import json
import os
from dataclasses import asdict
from itertools import takewhile
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ..core.errors import InputError, NoMatchError
from ..core.events import Event, Notice
from .common import conclude, listed, search

if TYPE_CHECKING:
    from ..api import Hit

app = typer.Typer()


@app.command()
def find(
    words: Annotated[
        list[str],
        typer.Argument(metavar="SCENE... TEXT...", help="Scenes, or folders of scenes, and then what to look for."),
    ],
    named: Annotated[
        list[str] | None,
        typer.Option("--text", "-t", metavar="TEXT", help="What to look for. Every argument is then a scene."),
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
) -> None:
    """Say which objects match each text."""
    from ..api import scenes_in

    count = len(words) if named else _count_folders(words)
    folders, texts = [Path(word) for word in words[:count]], named or words[count:]
    if not texts:
        raise InputError("Say what to look for after the scene, such as “green apple”.")
    if count > 1 or scenes_in(folders[0]) not in ([], folders):
        _find_in_library(folders, list(dict.fromkeys(texts)), as_json)
        return
    _, answers = search(folders[0], texts)
    if as_json:
        print(json.dumps([asdict(answer) for answer in answers]))
    conclude(answers, quietly=as_json)


def _count_folders(words: list[str]) -> int:
    """The first word is a folder and the last a text. Between them, folders run up to the last sure one."""
    from ..api import scenes_in

    def is_path(word: str) -> bool:  # which "salt/pepper" is not
        head = os.path.dirname(word)  # noqa: PTH120, as Path drops a final slash
        return bool(head) and (Path(head).is_dir() or Path(head) == Path(word))

    between = takewhile(lambda word: word and (Path(word).exists() or is_path(word)), words[1:-1])
    return max((count for count, word in enumerate(between, 2) if is_path(word) or scenes_in(Path(word))), default=1)


def _find_in_library(folders: list[Path], texts: list[str], as_json: bool) -> None:
    from .. import api
    from ..terminal import progress_bars

    skipped = []
    with progress_bars() as show:

        def report(event: Event) -> None:
            if isinstance(event, Notice) and event.warning:
                skipped.append(event)
            show(event)

        hits = api.find(folders, *texts, report=report)
    if as_json:
        print(json.dumps([{"scene": str(hit.scene), **asdict(hit.answer)} for hit in hits]))
    for text in [] if as_json or not hits else texts:
        _print([hit for hit in hits if hit.answer.text == text])
    if skipped:
        raise typer.Exit(InputError.status)
    if set(texts) - {hit.answer.text for hit in hits if hit.answer.matches}:
        raise typer.Exit(NoMatchError.status)


def _print(hits: list[Hit]) -> None:
    """One text's, which come best first."""
    for hit in takewhile(lambda hit: hit.answer.matches, hits):
        print(f"{hit.answer.text}: {hit.scene}: {listed(hit.answer.matches)}")
    if not (best := hits[0].answer).matches:
        scenes = f"{len(hits)} scene{'s' * (len(hits) > 1)}"
        print(f"{best.text}: no match in {scenes}; nearest: {hits[0].scene}: {listed(best.nearest[:1])}")

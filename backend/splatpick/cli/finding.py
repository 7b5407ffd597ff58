"""Commands that say what a scene holds."""

import json
from pathlib import Path
from typing import Annotated

import typer

from .common import SceneFolder

app = typer.Typer()


@app.command()
def objects(
    scene: SceneFolder,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="FILE", help="The contact sheet, a PNG. [default: SCENE/objects.png]"),
    ] = None,
) -> None:
    """List the objects, with their parts indented, and save a contact sheet."""
    from .. import api
    from ..output.pictures import save
    from ..output.sheets import objects_sheet

    folder = api.open(scene)
    opened, corrections = folder.data, folder.corrections
    counts = opened.tree.counts(opened.object_ids)
    for lineage in sorted(opened.tree.lineages, key=lambda lineage: lineage[::-1]):
        if counts[lineage[0]]:
            name = f" {corrections.names[lineage[0]]!r}" if lineage[0] in corrections.names else ""
            print(f"{'  ' * (len(lineage) - 1)}object {lineage[0]}{name}: {counts[lineage[0]]:,} splats")
    output = output or scene / "objects.png"
    save(objects_sheet(scene, opened), output)
    print(f"Saved {output}")


@app.command("eval")
def evaluate(
    scene: SceneFolder,
    labels: Annotated[Path, typer.Argument(help="LERF-OVS's label/SCENE folder, or 3D-OVS's segmentations folder.")],
    output: Annotated[Path, typer.Option("--output", "-o", metavar="FILE", help="The picture sheet.")] = Path(
        "eval.png"
    ),
) -> None:
    """Score a scene against a benchmark's labels, and print the figures as JSON."""
    from ..core.scene import open_scene
    from ..evaluate import scoring
    from ..output.pictures import save
    from ..terminal import progress_bars

    with progress_bars() as report:
        figures, picture = scoring.evaluate(open_scene(scene), labels, report)
    save(picture, output)
    print(json.dumps(figures))

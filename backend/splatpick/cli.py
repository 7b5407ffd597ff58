"""The command line. Each command imports what it needs, so that `--help` and searches start at once."""

import json
import sys
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from .core.errors import SplatpickError

if TYPE_CHECKING:
    from .core.answers import Answer
    from .core.cameras import View
    from .core.scene import Scene

SAMPLE = Path(__file__).parent / "sample"
SAMPLE_TEXTS = ["green apple", "oranges", "blue mug", "banana", "teapot"]

app = typer.Typer(
    help="Photos in, named Gaussian-splat objects out.",
    epilog="Exit status: 0 done, 1 some text matched nothing, 2 bad input, 3 any other failure.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)

SceneFolder = Annotated[Path, typer.Argument(metavar="SCENE", help="A folder that `build` wrote.")]
Texts = Annotated[list[str], typer.Argument(metavar="TEXT...", help='What to look for, such as "green apple".')]
OutputFolder = Annotated[Path, typer.Option("--output", "-o", metavar="DIR", help="The folder to write into.")]
OutputFile = Annotated[Path, typer.Option("--output", "-o", metavar="FILE", help="The file to write.")]
Cameras = Annotated[
    Path | None,
    typer.Option(metavar="DIR", help="A COLMAP model in the capture's coordinates, instead of the capture's cameras."),
]


@app.command()
def demo(output: OutputFolder = Path("splatpick-demo")) -> None:
    """Build the embedded sample, search it, and save a picture of what was found."""
    from .output.pictures import save
    from .output.sheets import matches_sheet

    build(SAMPLE, output / "scene", preset="draft")
    scene, answers = _search(output / "scene", SAMPLE_TEXTS)
    save(matches_sheet(scene, answers), output / "found.png")
    print(f"Saved {output / 'found.png'}")
    _conclude(answers)


@app.command()
def build(
    capture: Annotated[Path, typer.Argument(help="Photos, a video, a COLMAP model or transforms.json.")],
    output: Annotated[Path, typer.Option("--output", "-o", metavar="SCENE", help="The scene's folder.")],
    preset: Annotated[
        str | None, typer.Option(help="draft, standard (a CPU's default), full (a GPU's) or paper.")
    ] = None,
    device: Annotated[str, typer.Option(help="auto, cuda or cpu.")] = "auto",
    sam: Annotated[
        str | None, typer.Option(help="A SAM 1 or 2 repository on Hugging Face, or a SAM 1 .pth file.")
    ] = None,
    clip: Annotated[str | None, typer.Option(help="An open_clip repository on Hugging Face.")] = None,
) -> None:
    """Train splats grouped into objects. Run it again to resume."""
    from .capture import fingerprint
    from .terminal import progress_bars

    fingerprint(capture)  # refuses a wrong path before torch's slow import
    from . import pipeline

    with progress_bars() as report:
        scene = pipeline.build(capture, output, preset, device, report, sam=sam, clip=clip)
    print(f"Built {output}: {len(scene.splats):,} splats, {len(scene.tree)} objects and parts")


@app.command()
def objects(
    scene: SceneFolder,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="FILE", help="The contact sheet, a PNG. [default: SCENE/objects.png]"),
    ] = None,
) -> None:
    """List the objects, with their parts indented, and save a contact sheet."""
    from .core.scene import open_scene
    from .output.pictures import save
    from .output.sheets import objects_sheet

    opened = open_scene(scene)
    counts = opened.tree.counts(opened.object_ids)
    for lineage in sorted(opened.tree.lineages, key=lambda lineage: lineage[::-1]):
        if counts[lineage[0]]:
            print(f"{'  ' * (len(lineage) - 1)}object {lineage[0]}: {counts[lineage[0]]:,} splats")
    output = output or scene / "objects.png"
    save(objects_sheet(scene, opened), output)
    print(f"Saved {output}")


@app.command()
def find(
    scene: SceneFolder, texts: Texts, as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False
) -> None:
    """Say which objects match each text."""
    _, answers = _search(scene, texts)
    if as_json:
        print(json.dumps([asdict(answer) for answer in answers]))
    _conclude(answers, quietly=as_json)


@app.command()
def extract(
    scene: SceneFolder,
    texts: Texts,
    output: OutputFolder,
    split: Annotated[bool, typer.Option("--split", help="A file for each match.")] = False,
) -> None:
    """Write each text's matches to DIR/TEXT.ply."""
    from .output.splats import export_matches

    opened, answers = _search(scene, texts)
    for path in export_matches(opened, answers, output, split):
        print(f"Saved {path}")
    _conclude(answers)


@app.command()
def mask(scene: SceneFolder, texts: Texts, output: OutputFolder, cameras: Cameras = None) -> None:
    """Write each text's mask in each photo to DIR/PHOTO/TEXT.png."""
    from .output.pictures import write_masks
    from .terminal import progress_bars

    opened, answers = _search(scene, texts)
    with progress_bars() as report:
        write_masks(opened, answers, _views(opened, cameras), output, report)
    _conclude(answers)


@app.command()
def export(scene: SceneFolder, output: OutputFile) -> None:
    """Write all the splats to a PLY file."""
    from .core.scene import open_scene
    from .output import splats

    print(f"Saved {splats.export(open_scene(scene).splats, output)}")


@app.command()
def render(
    scene: SceneFolder,
    output: OutputFolder,
    texts: Annotated[list[str] | None, typer.Argument(metavar="[TEXT]...", help="Draw only what these match.")] = None,
    cameras: Cameras = None,
) -> None:
    """Draw the scene, or some objects alone, from each camera to DIR/PHOTO.png."""
    from .output.pictures import write_renders
    from .terminal import progress_bars

    opened, answers = _search(scene, texts or [])
    splats = opened.extract([node for answer in answers for node in answer.object_ids]) if texts else opened.splats
    if len(splats):
        with progress_bars() as report:
            write_renders(splats, _views(opened, cameras), output, report)
    _conclude(answers)


@app.command("eval")
def evaluate(
    scene: SceneFolder,
    labels: Annotated[Path, typer.Argument(help="LERF-OVS's label/SCENE folder, or 3D-OVS's segmentations folder.")],
    output: Annotated[Path, typer.Option("--output", "-o", metavar="FILE", help="The picture sheet.")] = Path(
        "eval.png"
    ),
) -> None:
    """Score a scene against a benchmark's labels, and print the figures as JSON."""
    from .core.scene import open_scene
    from .evaluate import scoring
    from .output.pictures import save
    from .terminal import progress_bars

    with progress_bars() as report:
        figures, picture = scoring.evaluate(open_scene(scene), labels, report)
    save(picture, output)
    print(json.dumps(figures))


@app.command()
def serve() -> None:
    """Answer the add-on's requests over the standard streams."""
    from . import serve as server

    server.serve()


def _search(directory: Path, texts: list[str]) -> tuple[Scene, list[Answer]]:
    from .core.scene import open_scene

    scene = open_scene(directory)
    if not texts:
        return scene, []
    from .search import Index
    from .terminal import progress_bars

    with progress_bars() as report:
        index = Index(scene, report)
    return scene, [index.find(text) for text in texts]


def _views(scene: Scene, cameras: Path | None) -> list[View]:
    from .capture import read_views

    return read_views(cameras) if cameras else scene.views


def _conclude(answers: list[Answer], quietly: bool = False) -> None:
    for answer in [] if quietly else answers:
        listed = ", ".join(
            f"object {match.object_id} ({match.score:.2f})" for match in answer.matches or answer.nearest
        )
        print(
            f"{answer.text}: {listed}" if answer.matches else f"{answer.text}: no match; nearest: {listed or 'nothing'}"
        )
    if not all(answer.matches for answer in answers):
        raise typer.Exit(1)


def main() -> None:
    try:
        app()
    except SplatpickError as error:
        print(error, file=sys.stderr)
        sys.exit(error.status)
    except (OSError, MemoryError) as error:
        print(str(error) or "There is not enough memory.", file=sys.stderr)
        sys.exit(SplatpickError.status)
    except Exception:  # Python's own status for these, 1, would read as "no match"
        sys.excepthook(*sys.exc_info())
        sys.exit(SplatpickError.status)

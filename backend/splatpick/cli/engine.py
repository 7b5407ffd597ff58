"""Commands about the engine itself."""

import json
import platform
from typing import Annotated

import typer

app = typer.Typer()


@app.command()
def doctor(as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False) -> None:
    """Say which device builds will use, and why."""
    from importlib.metadata import version

    from ..precision import model_device
    from ..render.choose import choice_for
    from ..terminal import progress_bars

    with progress_bars() as report:
        choice = choice_for("auto", report)
    facts = {
        "version": version("splatpick"),
        "python": platform.python_version(),
        "torch": version("torch"),
        "device": model_device("auto").type,
        "renderer": choice.renderer.name,
        "reason": choice.reason,
    }
    print(json.dumps(facts) if as_json else "\n".join(f"{name:10}{fact}" for name, fact in facts.items()))


@app.command()
def serve() -> None:
    """Answer the add-on's requests over the standard streams."""
    from .. import serve as server

    server.serve()

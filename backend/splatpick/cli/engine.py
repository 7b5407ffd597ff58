"""Commands about the engine itself."""

import typer

app = typer.Typer()


@app.command()
def serve() -> None:
    """Answer the add-on's requests over the standard streams."""
    from .. import serve as server

    server.serve()

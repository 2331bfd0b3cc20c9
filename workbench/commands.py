"""The commands that run a server."""

from typing import Annotated

import typer

Host = Annotated[str, typer.Option(help="The address to listen on.")]
Port = Annotated[int, typer.Option(help="0 picks a free one.")]
NoBrowser = Annotated[bool, typer.Option("--no-browser", help="Only print the sign-in link.")]


def serve(
    host: Host = "127.0.0.1",
    port: Port = 8000,
    no_browser: NoBrowser = False,
    no_worker: Annotated[bool, typer.Option("--no-worker", help="Leave runs to `workbench worker`.")] = False,
) -> None:
    """Start the web workbench, and print a sign-in link."""
    from workbench import server  # Daphne and DBOS take a second to import.

    server.serve(host=host, port=port, browser=not no_browser, working=not no_worker)

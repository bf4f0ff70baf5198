"""`arena up`: runs the whole arena until Ctrl-C."""

from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from arena.cli.options import Workers
from arena.cli.server.running import running_arena, serve_until_stopped
from arena.server.listening import DEFAULT_GRPC_PORT, DEFAULT_PORT, Listening


def up(
    port: Annotated[int, typer.Option(min=0, max=65535, help="The site's port; 0 picks a free one.")] = DEFAULT_PORT,
    grpc_port: Annotated[
        int, typer.Option(min=0, max=65535, help="The port for bots and clients.")
    ] = DEFAULT_GRPC_PORT,
    workers: Workers = None,
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    public_name: Annotated[str, typer.Option(help="The host name by which others reach this machine.")] = "",
    public_url: Annotated[str, typer.Option(help="The site's address behind a proxy: https://HOST[:PORT].")] = "",
    public_grpc: Annotated[str, typer.Option(help="gRPC's address behind a proxy: grpcs://HOST[:PORT].")] = "",
    tls_cert: Annotated[Path | None, typer.Option(help="A PEM certificate chain, for both ports.")] = None,
    tls_key: Annotated[Path | None, typer.Option(help="Its private key.")] = None,
    insecure: Annotated[bool, typer.Option("--insecure", help="Allow listening beyond loopback without TLS.")] = False,
) -> None:
    """Run the server, the site, the scheduler and the workers."""
    certificate, key = str(tls_cert or ""), str(tls_key or "")
    listening = Listening(host, port, grpc_port, public_name, certificate, key, insecure, public_url, public_grpc)
    with suppress(KeyboardInterrupt), running_arena(listening, workers) as (supervisor, admin):
        serve_until_stopped(supervisor, admin)

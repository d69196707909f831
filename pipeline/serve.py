"""Serves answers over HTTP, and a page on which a question bank is checked against your documents."""

import os
import socket
from argparse import ArgumentParser, Namespace
from ipaddress import ip_address
from pathlib import Path

from pipeline.core.rounds import EFFORTS
from pipeline.engine import options
from reasoned_plumbing import command
from reasoned_plumbing.devices import add_device
from reasoned_plumbing.errors import UserError
from reasoned_plumbing.folders import data_folder
from reasoned_plumbing.messages import log

TOKEN_VARIABLE = "REASONED_ANSWERS_TOKEN"
SHORTEST_TOKEN = 12
PORTS = range(1 << 16)
SHUTDOWN_SECONDS = 10


def parse_arguments() -> Namespace:
    parser = ArgumentParser(prog="python -m pipeline.serve", description=__doc__)
    parser.add_argument("--knowledge", type=Path, metavar="DIR", help="from pipeline.build (default: starter facts)")
    parser.add_argument("--port", type=int, default=8000, metavar="N", help="default: 8000; 0 takes a free one")
    parser.add_argument("--host", default="127.0.0.1", help="default: 127.0.0.1; any other machine needs a token")
    parser.add_argument(
        "--token",
        default=os.environ.get(TOKEN_VARIABLE),
        help=f"what clients must send; safer in ${TOKEN_VARIABLE}, which other users cannot see",
    )
    parser.add_argument(
        "--reviews", type=Path, metavar="DIR", help="where the page keeps its work (default: your data folder)"
    )
    options.add_solvers(parser, "such as retrieval,dense,reader (default: all that the knowledge allows)")
    parser.add_argument("--effort", choices=list(EFFORTS), default="default", help="for /answer; a review takes best")
    options.add_reader(parser)
    add_device(parser)
    return parser.parse_args()


def claim_port(host: str, port: int, token: str | None) -> socket.socket:
    """Bound, so that a port in use is found before the models load, but not yet listening."""
    if token and len(token) < SHORTEST_TOKEN:
        raise UserError(f"the token has {len(token)} characters; make it at least {SHORTEST_TOKEN}.")
    if port not in PORTS:
        raise UserError(f"there is no port {port}; choose one up to {PORTS[-1]}.")
    try:
        found = socket.getaddrinfo(host or None, port, type=socket.SOCK_STREAM, flags=socket.AI_PASSIVE)
        family, kind, protocol, _, address = found[0]
        if not token and not ip_address(address[0]).is_loopback:
            raise UserError(
                f"other machines can reach {address[0]}; set a token in {TOKEN_VARIABLE}, or leave out --host."
            )
        listener = socket.socket(family, kind, protocol)
        # Lets a restart take the port at once. On Windows it would let two servers share it.
        listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, os.name == "posix")
        listener.bind(address)
    except OSError as error:
        raise UserError(f"cannot listen on {host}, port {port} ({error.strerror}); change --host or --port.") from None
    return listener


def main() -> None:
    arguments = parse_arguments()
    listener = claim_port(arguments.host, arguments.port, arguments.token)
    reviews = arguments.reviews or data_folder() / "reviews"
    reviews.mkdir(parents=True, exist_ok=True)
    log.info("Loading the knowledge and the models.")

    import uvicorn

    from pipeline.web.app import make_app

    settings = {name: getattr(arguments, name) for name in ("token", "effort", "solvers", "device")}
    app = make_app(arguments.knowledge, reviews, **settings, **options.reader_settings(arguments))
    listener.listen()
    host, port = listener.getsockname()[:2]
    log.info(
        "Ready: open http://%s:%d/ in a browser. Ctrl-C stops the server.", f"[{host}]" if ":" in host else host, port
    )
    config = uvicorn.Config(app, log_level="warning", ws="none", timeout_graceful_shutdown=SHUTDOWN_SECONDS)
    uvicorn.Server(config).run([listener])


if __name__ == "__main__":
    command.run(main)

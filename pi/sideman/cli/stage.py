"""`sideman stage`."""

import socket
import sys
from typing import Any

import click

from sideman.cli.performing import input_option, synth_options, wiring_from
from sideman.cli.signals import stop_signals
from sideman.errors import InputError
from sideman.files.library.set_lists import load_set_list, save_set_list, set_list_from
from sideman.stage.address import EVERYWHERE, PORT, addresses, listen_on
from sideman.stage.boot import set_aside_damaged
from sideman.stage.secret import secret_file, stage_secret
from sideman.stage.venue import run_venue


@click.command("stage")
@click.argument("set_list", metavar="[SET_LIST]", required=False)
@input_option
@synth_options
@click.option("--port", type=click.IntRange(0, 65535), metavar="N", help=f"The pages' port.  [default: {PORT}]")
@click.option("--host", metavar="ADDRESS", help="Serve the pages only at this address, such as 127.0.0.1.")
def command(set_list: str | None, port: int | None, host: str | None, **asked: Any) -> None:
    """Run the night from pedals and phones. SET_LIST, a set list file or an iReal playlist, becomes tonight's.

    \b
    Examples:
      sideman stage
      sideman stage friday.html --port 8000
    """
    with stop_signals() as signalled:
        troubles = set_aside_damaged()
        try:
            secret, listener = stage_secret(), listen_on(host or EVERYWHERE, PORT if port is None else port)
        except (InputError, OSError) as error:
            if isinstance(error, InputError) and (host or port is not None):
                raise
            listener = None  # The pedals can still run the night.
            troubles.append(f"There are no pages tonight. {error}")
        wiring = wiring_from(asked)
        if set_list:
            save_set_list(set_list_from(set_list))
        if listener:
            _say_where(listener, secret)
        run_venue(wiring, load_set_list(), listener, troubles, signalled)


def _say_where(listener: socket.socket, secret: str) -> None:
    found = addresses(listener)
    click.echo(f"Stage page: {'  '.join(found)}\nAudience:   {found[0]}vote")
    click.echo(f"Secret:     {secret if sys.stdout.isatty() else f'in {secret_file()}'}")  # A log is read by others.

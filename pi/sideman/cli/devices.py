"""Finds the devices that were named on the command line, and remembers them for next time."""

import click
from msgspec.structs import replace

from sideman.devices.microphone import Microphone, is_microphone
from sideman.devices.midi_ports import find_port
from sideman.devices.serial_port import check_port
from sideman.devices.sound_cards import find_card, sound_cards
from sideman.errors import InputError
from sideman.files.library.settings import Settings, change_settings
from sideman.perform.programme.wiring import BUILT_IN, VIRTUAL, Wiring, is_file

AUTO = "auto"  # Forgets the remembered choice.


def chosen_devices(asked: Wiring, remembered: Settings) -> Wiring:
    """Fills in the remembered devices, which may come later, and checks that those named are there."""
    named = asked.settings
    changes: dict[str, object] = {}
    inputs = tuple(_input(source) for source in named.inputs if source != AUTO)
    if named.inputs and not asked.files:
        changes["inputs"] = inputs
    if named.synth:
        changes["synth"] = (
            {AUTO: "", BUILT_IN: BUILT_IN}[named.synth]
            if named.synth in (AUTO, BUILT_IN)
            else find_port(named.synth, True, "--synth")
        )
    if named.audio_out:
        changes["audio_out"] = "" if named.audio_out == AUTO else _card(named.audio_out)
    if asked.board not in ("", VIRTUAL):
        check_port(asked.board)
    clock_in = asked.clock_in and find_port(asked.clock_in, False, "--clock-in")
    clock_out = asked.clock_out and find_port(asked.clock_out, True, "--clock-out")
    if (settings := replace(remembered, **changes)) != remembered:
        try:
            change_settings(lambda kept: replace(kept, **changes))
        except (InputError, OSError) as error:
            click.echo(f"The devices hold for this once, but could not be saved: {error}", err=True)
    return replace(
        asked, settings=replace(settings, inputs=inputs or settings.inputs), clock_in=clock_in, clock_out=clock_out
    )


def _input(source: str) -> str:
    if is_microphone(source):
        Microphone(source).close()
    return source if is_file(source) or is_microphone(source) else find_port(source, False, "--input")


def _card(wanted: str) -> str:
    if card := find_card(wanted):
        return card.name
    connected = ", ".join(f'"{card.name}"' for card in sound_cards()) or "none"
    raise InputError(f'No sound card matches "{wanted}". Connected: {connected}. Choose one with --audio-out.')

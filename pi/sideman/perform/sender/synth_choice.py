"""Finds the synth among the MIDI ports when none was named."""

import re
from collections.abc import Collection

from sideman.devices.midi_ports import device_of, matching
from sideman.devices.sound_cards import sound_cards
from sideman.perform.programme.wiring import Wiring

# Debian starts these as services that nobody asked for.
SERVICES = re.compile(r"^(FLUID Synth|TiMidity)")
MODULES = re.compile(
    r"module|sound ?canvas|general midi|integra-|ketron|miniengine|dreamblaster|\b(gm|s[cd]-\d+|mu\d+)\b", re.IGNORECASE
)


def guess_synth(wiring: Wiring, sources: Collection[str], outputs: Collection[str]) -> str:
    """The one output that is surely a synth's, or nothing. A wrong guess is silence, and none is the built-in synth.

    Keyboards, foot controllers and DIN sockets send as well as receive, so such a device must be named like a synth.
    """
    spoken_for = [*wiring.ports, *filter(None, [wiring.clock_out])]
    taken = {device_of(name) for wanted in spoken_for for name in matching(wanted, outputs)}
    doubtful = {*map(device_of, sources), *(card.name for card in sound_cards())}

    def is_synth(name: str) -> bool:
        if device_of(name) in taken or SERVICES.search(name):
            return False
        # Unless the instrument is named, a "synth" may be the keyboard that is being played.
        named_so = MODULES.search(name) or (wiring.settings.inputs and "synth" in name.lower())
        return device_of(name) not in doubtful or bool(named_so)

    synths = [name for name in outputs if is_synth(name)]
    return synths[0] if len(set(map(device_of, synths))) == 1 else ""

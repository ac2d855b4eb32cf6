"""Where the built-in synth can sound."""

import os
import re
import sys
from dataclasses import dataclass
from enum import IntEnum
from pathlib import Path

from sideman.devices.plugging import card_plugging, jack_run, server_run

ALSA_CARDS = Path("/proc/asound/cards")


class Outlet(IntEnum):
    """The kinds of sound card, best first. A running sound server owns the cards."""

    SERVER, USB, OTHER, PI_JACK, HDMI = range(5)


OUTLET_WORDS = {"usb-audio": Outlet.USB, "hdmi": Outlet.HDMI, "bcm2835 (headphones|alsa)": Outlet.PI_JACK}


@dataclass(frozen=True, slots=True)
class SoundCard:
    name: str
    driver: str  # FluidSynth's word for it.
    device: str = ""
    outlet: Outlet = Outlet.SERVER
    plugging: int = 0  # A card that has gone and come back must be opened again.


def sound_cards() -> list[SoundCard]:
    """The sound servers and cards that can play now, best first."""
    jack, pulse = jack_run(), server_run(Path(os.environ.get("XDG_RUNTIME_DIR", "/run"), "pulse/native"))
    servers = [
        (jack, SoundCard("JACK", "jack", plugging=jack)),
        (pulse or "PULSE_SERVER" in os.environ, SoundCard("PulseAudio or PipeWire", "pulseaudio", plugging=pulse)),
        (sys.platform == "darwin", SoundCard("Core Audio", "coreaudio")),
    ]
    listed = ALSA_CARDS.read_text(errors="replace") if ALSA_CARDS.exists() else ""
    cards = [
        # By name: numbers change as devices come and go.
        SoundCard(name.strip(), "alsa", f"plughw:CARD={card}", _outlet(f"{driver} {name}"), card_plugging(int(number)))
        for number, card, driver, name in re.findall(r"^ *(\d+) \[(\S+) *\]: (.*?) - (.*)$", listed, re.MULTILINE)
        if any((ALSA_CARDS.parent / f"card{number}").glob("pcm*p"))
    ]
    return [card for running, card in servers if running] + sorted(cards, key=lambda card: card.outlet)


def _outlet(described: str) -> Outlet:
    return next((kind for words, kind in OUTLET_WORDS.items() if re.search(words, described.lower())), Outlet.OTHER)


def find_card(wanted: str) -> SoundCard | None:
    found = [card for card in sound_cards() if wanted.casefold() in card.name.casefold()]
    return min(found, key=lambda card: card.name != wanted, default=None)


def best_card(last: SoundCard | None) -> SoundCard | None:
    """The card last used, unless a better kind has come. A worse kind never stands in: nobody listens to it."""
    if not last:
        return find_card("")
    cards = [card for card in sound_cards() if card.outlet <= last.outlet]
    return min(cards, key=lambda card: (card.outlet, card.name != last.name, card != last), default=None)

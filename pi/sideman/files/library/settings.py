"""`settings.toml`: the devices that were chosen, their delays, and what the pedals and controllers do."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

from msgspec import Meta, Struct, field

from sideman.errors import choose
from sideman.files.storage import store
from sideman.players.haile.controls import CONTROLS
from sideman.requests.commands import Via, sent_via

VERSION = 1
DelayMs = Annotated[float, Meta(ge=0, le=500)]
Pin = Annotated[int, Meta(ge=0, le=27)]
Controller = Annotated[int, Meta(ge=0, le=119)]
PEDALS = ("good", "bad", "lead")
BUTTONS = sent_via(Via.BUTTON)


class Settings(Struct, frozen=True, forbid_unknown_fields=True):
    inputs: tuple[str, ...] = ()  # With none, every MIDI instrument is heard.
    synth: str = ""  # Part of a MIDI port's name, or "built-in". With none, the one candidate.
    audio_out: str = ""
    synth_delay_ms: DelayMs = 0.0
    input_delay_ms: DelayMs = 0.0
    good_pin: Pin = 17
    bad_pin: Pin = 27
    lead_pin: Pin = 22
    led_pin: Pin = 23
    # A pedal, a command, or one of the robot's settings.
    controllers: dict[Controller, str] = field(
        default_factory=lambda: {
            80: "good",
            81: "bad",
            82: "lead",
            102: "mode",
            103: "input",
            104: "preset",
            105: "generations",
        }
    )

    @property
    def pedal_pins(self) -> dict[str, int]:
        return dict(zip(PEDALS, (self.good_pin, self.bad_pin, self.lead_pin), strict=True))


def settings_file() -> Path:
    return store.home() / "settings.toml"


def load_settings() -> Settings:
    path = settings_file()
    return store.load(path, Settings, VERSION, tidy=_respelt) if path.exists() else Settings()


def change_settings(change: Callable[[Settings], Settings]) -> Settings:
    with store.locked(settings_file()):
        before = load_settings()
        if (after := change(before)) != before:
            store.save(settings_file(), after, VERSION)
    return after


def _respelt(fields: dict[str, Any]) -> dict[str, Any]:
    fields = {key.strip().lower().replace("-", "_").replace(" ", "_"): _spaced(value) for key, value in fields.items()}
    if isinstance(typed := fields.get("controllers"), dict):
        meanings = (*PEDALS, *map(str, BUTTONS), *CONTROLS)
        fields["controllers"] = {key: choose(str(word), meanings, "a controller's job") for key, word in typed.items()}
    return fields


def _spaced(value: Any) -> Any:
    """A name that was pasted from a web page may hold no-break spaces."""
    if isinstance(value, list):
        return [*map(_spaced, value)]
    return value.replace("\xa0", " ") if isinstance(value, str) else value

"""Measures how long the synth takes to sound, so that it can be sent its notes that much early."""

from collections.abc import Callable
from contextlib import closing
from random import Random

import click
from msgspec.structs import replace

from sideman.devices.wall_clock import WallClock
from sideman.files.library.settings import change_settings
from sideman.listen.delay import agreed_delay_s
from sideman.music.midi_bytes import NOTE_OFF, NOTE_ON, PROGRAM
from sideman.perform.programme.wiring import Wiring
from sideman.perform.sender.patch_bay import PatchBay
from sideman.robot.bench_ear import BenchEar, BenchMicrophone
from sideman.robot.virtual_room import VirtualMicrophone
from sideman.robot.workbench import BenchClock

XYLOPHONE, PITCH, VELOCITY = 13, 72, 120
CLICKS = 7
AGREE_S = 0.008  # A software synth starts notes only at the edges of its buffers.
START_S = 2.0
VIRTUAL_DELAYS_S = (0.005, 0.04)


def time_synth(wiring: Wiring, microphone: BenchMicrophone) -> list[str]:
    """Saves the delay. Returns what went wrong."""
    clock = WallClock()
    with closing(PatchBay(wiring, lambda *_: None, lambda _: None, lambda: None)) as bay:
        bay.scan(clock.now_s)
        synth = next(device for device in bay.devices() if device.role == "synth")
        if not synth.working:
            return [f"The synth's delay was not measured. {synth.name}: {synth.remark.rstrip('.')}."]
        click.echo(f"Listening to the synth: {synth.name}.")
        bay.to_synth(bytes((PROGRAM, XYLOPHONE)))
        clock.wait(clock.now_s + START_S, None)
        delay_ms = _delay_ms(bay.to_synth, microphone, clock)
    if delay_ms is None:
        return ["The synth was not heard steadily. Turn it up, with the microphone at its loudspeaker."]
    change_settings(lambda settings: replace(settings, synth_delay_ms=delay_ms))
    click.echo(f"The synth takes {delay_ms:g} ms to sound, and will be sent its notes that much early.")
    return []


def time_virtual_synth(microphone: VirtualMicrophone, clock: BenchClock, seed: int) -> None:
    true_s = Random(seed).uniform(*VIRTUAL_DELAYS_S)

    def send(data: bytes) -> None:
        if data[0] == NOTE_ON:
            microphone.sound(clock.now_s + true_s, data[1], data[2])

    delay_ms = _delay_ms(send, microphone, clock)
    click.echo(f"A simulated synth takes {delay_ms} ms to sound. That is not saved: for a real one, add --input mic.")


def _delay_ms(send: Callable[[bytes], None], microphone: BenchMicrophone, clock: BenchClock) -> float | None:
    ear = BenchEar(microphone, clock, lambda seconds: clock.wait(clock.now_s + seconds, None))
    tries = []
    for _ in range(CLICKS):
        ear.hush()
        sent_s = clock.now_s
        send(bytes((NOTE_ON, PITCH, VELOCITY)))
        try:
            tries.append(ear.click_delay_s(sent_s))
        finally:
            send(bytes((NOTE_OFF, PITCH, 0)))
    delay_s = agreed_delay_s(tries, AGREE_S)
    return None if delay_s is None else round(delay_s * 1000, 1)

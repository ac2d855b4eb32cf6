"""Nonsense for the firmware, and a watch on its pins that knows the paper rig's limits for itself."""

from itertools import pairwise
from math import inf

from sideman.robot.outbox import frame
from sideman.robot.stored_rig import stored_rig
from sideman_shared import protocol
from sideman_shared.frames import Reader
from sideman_shared.protocol import COUNTER_MASK, FIELDS, TICKS_MASK


def frames_in(data):
    reader, at, found = Reader(), 0, []
    while at < len(data):
        at = reader.scan(data, at, len(data))
        if reader.kind:
            found.append((reader.kind, *reader.values[: len(FIELDS[reader.kind])]))
    return found


def broken_limits(rig, board):
    """From the log of the coils' currents and the mechanics' own counts."""
    pulses = sorted((pulse for pulse in board.pulses if pulse.end_s > pulse.start_s), key=lambda pulse: pulse.start_s)
    broken, on = [], []
    for pulse in pulses:
        on = [other for other in on if other.end_s > pulse.start_s] + [pulse]
        broken += ["too many coils"] * (len(on) > rig.coils_together)
    for index, (arm, mechanics) in enumerate(zip(rig.arms, board.arms, strict=True)):
        striker, own = arm.striker, [pulse for pulse in pulses if pulse.arm == index]
        longest_s = (striker.windup_ms + striker.loud_ms + striker.return_ms + 0.25) / 1000
        broken += ["too long" for pulse in own if pulse.end_s - pulse.start_s > longest_s]
        broken += ["too fast" for a, b in pairwise(own) if (b.start_s - a.start_s) * striker.strikes_per_s < 0.999]
        heat_s, last_s = 0.0, 0.0
        for pulse in own:
            heat_s = max(0.0, heat_s - (pulse.start_s - last_s) * striker.duty_percent / 100)
            heat_s, last_s = heat_s + pulse.end_s - pulse.start_s, pulse.start_s
            broken += ["too hot"] * (heat_s > striker.burst_s * 1.01)
        broken += ["hit the end"] * mechanics.crashes + ["landed on the move"] * mechanics.scrapes
        broken += ["lost its power at speed"] * mechanics.coasts
    return broken


def pester(rig, robot, random, count, now_s):
    """Random bytes, random frames, and commands plausible enough to be obeyed. Returns the time after."""
    fingerprint, sequence, places = stored_rig(rig)["fingerprint"], 0, [0] * len(rig.arms)
    misses = 0
    for _ in range(count):
        now_s += random.expovariate(1_000)
        robot.read(now_s)
        arm, luck = random.randrange(len(rig.arms)), random.random()
        soon = (robot.board.ticks_us() + random.randint(-5_000, 120_000)) & TICKS_MASK
        if luck < 0.05:
            data = random.randbytes(random.randrange(80)).replace(b"\x03", b"")
        elif luck < 0.15:
            kind = random.choice([kind for kind in FIELDS if kind not in (protocol.ARM, protocol.STOP) or luck < 0.051])
            values = [random.randrange(random.choice([3, 64**width])) for width in FIELDS[kind]]
            data = frame(kind, *([sequence, *values[1:]] if values else []))
        elif luck < 0.25:
            place = random.randrange(6_000 if rig.arms[arm].slide else 2)
            data, places[arm] = frame(protocol.MOVE, sequence, arm, place), place
        elif luck < 0.27:
            data = frame(protocol.CANCEL, sequence, soon)
        else:
            force, voice = random.randrange(135), random.randrange(rig.coils_together + 1)
            data = frame(protocol.STRIKE, sequence, arm, places[arm], soon, force, voice)
        if luck > 0.995:
            robot.stall(random.uniform(0, 0.03), now_s)
        robot.write(
            bytes(data + frame(protocol.POLL, 0, random.randrange(COUNTER_MASK) if luck < 0.01 else misses)), now_s
        )
        answers = robot.read(now_s)
        while robot.due_s < inf:
            answers += robot.read(now_s := robot.due_s)
        for _, _, _, session, state, _, following, missed in [f for f in frames_in(answers) if f[0] == protocol.STATE]:
            sequence, misses = following, missed
            if state == protocol.DISARMED:
                robot.write(bytes(frame(protocol.HELLO) + frame(protocol.ARM, session + 1, fingerprint, 1)), now_s)
    robot.hits(now_s + 1)
    return now_s + 1

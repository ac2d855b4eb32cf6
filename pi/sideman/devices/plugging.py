"""Numbers that change when a sound server restarts or a card is plugged in again, however quickly."""

import errno
import os
import socket
from pathlib import Path

ALSA_DEVICES = Path("/dev/snd")


def _inode(path: Path) -> int:
    try:
        return path.stat().st_ino
    except OSError:
        return 0


def card_plugging(card_number: int) -> int:
    return _inode(ALSA_DEVICES / f"controlC{card_number}")


def server_run(socket_path: Path) -> int:
    """A number for this run of the server, or 0 if none listens: one that was killed leaves its socket behind."""
    # Asking with the wrong type of socket tells a live server from a dead one, and does not disturb it.
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as probe:
        return _inode(socket_path) if probe.connect_ex(str(socket_path)) == errno.EPROTOTYPE else 0


def jack_run() -> int:
    return server_run(Path(f"/dev/shm/jack_{os.environ.get('JACK_DEFAULT_SERVER', 'default')}_{os.getuid()}_0"))

"""The files that make a MicroPython board into Sideman's."""

import json
import struct
from pathlib import Path

import sideman_mcu
import sideman_shared
from sideman.errors import InputError
from sideman.files.storage import store
from sideman.robot.rig import Rig
from sideman.robot.rig_checks import check_rig
from sideman.robot.stored_rig import stored_rig
from sideman_shared.protocol import RIG_FILE

OLDEST_MICROPYTHON = (1, 24)
MAIN = b"from sideman_mcu.pico.run import run\n\nrun()\n"
DOWNLOADS = {
    "Pico": "https://micropython.org/download/RPI_PICO/",
    "Pico 2": "https://micropython.org/download/RPI_PICO2/",
}
UF2_BLOCK = struct.Struct("<8s16xII480x")  # Magic, number of blocks, chip family.
UF2_MAGIC = b"UF2\nWQ]\x9e"
UF2_FAMILIES = {0xE48BFF56: "Pico", 0xE48BFF59: "Pico 2", 0xE48BFF5A: "Pico 2"}
UF2_LIMIT_BYTES = 16 * store.MEGABYTE


def board_files(rig: Rig) -> dict[str, bytes]:
    """Each file by its path on the board. `main.py` comes last: remove it first, and half a flash never runs."""
    files = {}
    for package in (sideman_shared, sideman_mcu):
        folder = Path(package.__path__[0])
        for path in sorted(folder.rglob("*.py")):
            files[path.relative_to(folder.parent).as_posix()] = path.read_bytes()
    return {**files, RIG_FILE: json.dumps(stored_rig(check_rig(rig))).encode(), "main.py": MAIN}


def where_to_download(board: str | None = None) -> str:
    pages = " or ".join(f"{page} for a {name}" for name, page in DOWNLOADS.items() if board in (None, name))
    return f"Get MicroPython's UF2 file from {pages}, and run: sideman board flash --uf2 FILE"


def read_uf2(path: Path) -> tuple[str, bytes]:
    """The board that an image is for, and the image. A Pico would ignore a wrong or short one without a word."""
    image = store.read_bytes(path, UF2_LIMIT_BYTES)
    whole = image[: len(image) - len(image) % UF2_BLOCK.size]
    blocks = [
        (UF2_FAMILIES[family], total)
        for magic, total, family in UF2_BLOCK.iter_unpack(whole)
        if magic == UF2_MAGIC and family in UF2_FAMILIES
    ]
    if not blocks:
        raise InputError(f"{path}: this is not a UF2 file for a Pico. {where_to_download()}")
    board, total = blocks[0]
    if len(blocks) < total:
        raise InputError(f"{path}: this UF2 file is cut short. {where_to_download(board)}")
    return board, image

"""Starts, commands and kills the emulated machine. It has no network card."""

import base64
import json
import lzma
import socket
import subprocess
from contextlib import ExitStack

# One instruction a nanosecond by the machine's own clock, so that a busy host slows it without making anything late.
HARDWARE = "-accel tcg -cpu Nehalem -icount shift=0 -smp 1 -m 2048 -nic none -nodefaults -display none -no-reboot"
# With programs always at the same addresses, the emulator can reuse its translations of them.
KERNEL = "console=ttyS0 quiet mitigations=off cryptomgr.notests audit=0 norandmaps"
# These only take time here.
NEEDLESS = "e2scrub_reap modprobe@drm systemd-binfmt getty@tty1 serial-getty@ttyS0 getty-static"
SILENCE_S = 3600


class CommandFailedError(Exception):
    pass


class Machine:
    """It is frozen between commands. `folder` holds card.img and drive.img, and gets the console and the sound."""

    def __init__(self, root, folder):
        self.root, self.folder = root, folder
        self.command_line = (root / "boot/firmware/cmdline.txt").read_text().strip()
        self._running = ExitStack()
        self.on = False
        packed = max(root.glob("boot/vmlinuz-*")).read_bytes()  # Unpacking it there would slow every boot.
        (folder / "kernel").write_bytes(lzma.LZMADecompressor().decompress(packed[packed.index(b"\xfd7zXZ\0") :]))

    def boot(self, without=""):
        """With the services that are named left out."""
        self.pull_plug()
        (line, theirs), (monitor, their_monitor) = socket.socketpair(), socket.socketpair()
        masks = " ".join(f"systemd.mask={name}.service" for name in f"{NEEDLESS} {without}".split())
        words = [
            *HARDWARE.split(),
            *("-kernel", self.folder / "kernel", "-initrd", max(self.root.glob("boot/initrd.img-*"))),
            *("-append", f"{self.command_line} {KERNEL} {masks}"),
            *("-serial", f"file:{self.folder}/console", "-device", "qemu-xhci", "-device", "virtio-rng"),
            *("-chardev", f"socket,id=monitor,fd={their_monitor.fileno()}", "-mon", "monitor,mode=control"),
            *("-chardev", f"socket,id=line,fd={theirs.fileno()}", "-device", "virtio-serial"),
            *("-device", "virtserialport,chardev=line,name=benchmark"),
        ]
        for disk in ("card", "drive"):
            words += ["-drive", f"file={self.folder}/{disk}.img,format=raw,if=virtio"]
        for name in ("first", "second"):
            words += ["-audiodev", f"wav,id={name},path={self.folder}/{name}.wav"]
        with theirs, their_monitor:
            process = subprocess.Popen(
                ["qemu-system-x86_64", *words], pass_fds=[theirs.fileno(), their_monitor.fileno()]
            )
        self._running.callback(process.wait)
        self._running.callback(process.kill)
        line.settimeout(SILENCE_S)
        self._line, self._monitor = (self._running.enter_context(end).makefile("rw") for end in (line, monitor))
        self.on = True
        self.ask("qmp_capabilities")
        self._line.readline()

    def pull_plug(self):
        self._running.close()
        self.on = False

    def ask(self, command, **arguments):
        """Of the emulator itself."""
        print(json.dumps({"execute": command, "arguments": arguments}), file=self._monitor, flush=True)
        answer = next(answer for answer in map(json.loads, self._monitor) if answer.keys() & {"return", "error"})
        assert "error" not in answer, answer

    def lines(self, script):
        """What a script prints as it runs there, as root, with the words of desk.sh."""
        self.ask("cont")
        print(base64.b64encode(script.encode()).decode(), file=self._line, flush=True)
        said = []
        while not (line := self._line.readline()).startswith("ended with "):
            if not line:
                raise CommandFailedError(f"The machine died.\n{(self.folder / 'console').read_text()[-2000:]}")
            said.append(line)
            yield line
        self.ask("stop")
        if line != "ended with 0\n":
            raise CommandFailedError(f"{script}\n{line}{''.join(said)[-3000:]}")

    def run(self, script):
        return "".join(self.lines(script)).strip()

    def fetch(self, command):
        """The bytes that it writes."""
        return base64.b64decode(self.run(f"{command} | base64 -w0"))

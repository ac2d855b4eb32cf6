"""`setup.sh` in fresh Debian roots: the demo, the appliance twice, and its undoing.

Needs root, mmdebstrap and a network, and takes some minutes a root. SIDEMAN_SUITES chooses the roots.
"""

import os
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

from tests.benchmarks.figure import Figure

CHECKOUT = Path(__file__).parents[2]
LOCAL_CERTIFICATES = Path("/usr/local/share/ca-certificates")
PI = "cd /home/musician/sideman && SUDO_USER=musician ./setup.sh pi"
INSTALLED = """/etc/systemd/system/sideman.service /etc/systemd/system/multi-user.target.wants/sideman.service
    /etc/udev/rules.d/70-sideman.rules /etc/systemd/journald.conf.d/sideman.conf /etc/security/limits.d/sideman.conf
    /usr/local/bin/sideman /etc/NetworkManager/system-connections/sideman.nmconnection"""
INSTALLED = " ".join(INSTALLED.split())
ADD_USER = """
    echo musician:x:1000:1000::/home/musician:/bin/bash >>/etc/passwd
    echo musician:x:1000: >>/etc/group
    install -d -o musician -g musician -m 700 /home/musician"""
PRELUDE = """set -euxo pipefail
as() { who=$1; shift; setpriv --reuid "$who" --regid "$who" --init-groups --reset-env "$@"; }
"""
# Stands in for systemd: starts the unit's command as its user, and waits to be told that it is ready.
SUPERVISOR = """
import os, socket, subprocess
with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd:
    systemd.bind("/tmp/notify")
    systemd.settimeout(120)
    unit = open("/etc/systemd/system/sideman.service").read().splitlines()
    unit = dict(line.split("=", 1) for line in unit if "=" in line)
    settings = dict(word.split("=") for word in unit["Environment"].split())
    stage = subprocess.Popen(unit["ExecStart"].split(), env=os.environ | settings | {"NOTIFY_SOCKET": "/tmp/notify"})
    assert b"READY=1" in systemd.recv(99) and b"WATCHDOG=1" in systemd.recv(99)
    stop = subprocess.Popen(unit["ExecStop"].replace("$$", "$"), shell=True, env={"MAINPID": str(stage.pid)})
    assert (stage.wait(60), stop.wait(10)) == (0, 0)
"""
STAGE = f"""
    rm -f /tmp/notify && install -d -o sideman /var/cache/sideman && export -f as
    unshare --net bash -c 'as sideman python3 -' <<'END'{SUPERVISOR}END"""
STEPS = {
    "`./setup.sh demo`": """
        cd /home/musician/sideman && ./setup.sh demo --out /tmp/concert
        test -s /tmp/concert/performance.wav -a -s /tmp/concert/performance.png""",
    "`setup.sh pi --hotspot`": f"""
        {PI} --hotspot
        sha256sum {INSTALLED} /var/lib/sideman/stage-secret.json /home/musician/sideman-card.html >/tmp/first
        password=$(sed -n 's/^psk=//p' /etc/NetworkManager/system-connections/sideman.nmconnection)
        as musician grep -q "$password" /home/musician/sideman-card.html
        test "$(stat -c '%U %a' /var/lib/sideman/stage-secret.json)" = 'sideman 600'""",
    "Again, changing nothing": f"{PI} && sha256sum --check /tmp/first",
    "The service file and the device rules verify": """
        test -z "$(systemd-analyze verify --recursive-errors=no /etc/systemd/system/sideman.service 2>&1 || echo no)"
        if udevadm --help | grep verify; then udevadm verify /etc/udev/rules.d/70-sideman.rules; fi""",
    "The unit's command, as its user, reports ready and stops": STAGE,
    "The shell and the service share their data": """
        cd /home/musician
        as musician sideman soloist new bird
        as sideman sideman soloist remove bird
        as musician sideman soloist undo bird
        sideman doctor
        echo '| F7 | Bb7 |' >friday.txt
        timeout 15 unshare --net sideman stage friday.txt || true
        grep friday /var/lib/sideman/set-list.toml
        sideman backup /home/musician/all.zip
        as musician test -r all.zip
        rm -r /var/lib/sideman/*
        sideman restore all.zip
        as sideman test -r /var/lib/sideman/stage-secret.json
        as musician sideman soloist copy bird dizzy""",
    "`--data` on a loop device, with `--read-only`": f"""
        mkdir -p /boot/firmware && echo auto_initramfs=1 >/boot/firmware/config.txt
        echo rootwait >/boot/firmware/cmdline.txt
        if {PI} --read-only; then exit 1; fi
        apt-get -qq install -y e2fsprogs
        truncate -s 400M /tmp/drive && mkfs.ext4 -q /tmp/drive
        drive=$(losetup --find --show /tmp/drive) && trap 'losetup --detach $drive' EXIT
        {PI} --data $drive --read-only && {PI} --data $drive --read-only || exit
        test "$(cat /boot/firmware/cmdline.txt)" = 'overlayroot=tmpfs:recurse=0 rootwait'
        test "$(grep -c sideman /etc/fstab)" = 1
        as musician sideman soloist copy bird miles
        umount /var/lib/sideman && test ! -e /var/lib/sideman/soloists/miles.json""",
    "Without that drive it still starts, and refuses saves": f"""
        if as musician sideman soloist new lost; then exit 1; fi
        (sideman doctor || true) | grep 'data drive is missing'
        {STAGE}""",
    "`setup.sh pi --undo` keeps only the data": f"""
        {PI} --undo && {PI} --undo || exit
        test "$(cat /boot/firmware/cmdline.txt)" = rootwait
        for path in {INSTALLED} /usr/local/lib/sideman; do test ! -e $path -a ! -L $path; done
        test -s /var/lib/sideman/soloists/bird.json""",
}


def inside(root, script):
    """Its mounts and processes end with it, so nothing is left on this machine."""
    mounts = 'mount --bind "$0" "$0"; mount --rbind /dev "$0/dev"; mount -t proc proc "$0/proc"; exec chroot "$0" "$@"'
    clean = ["env", "-i", "HOME=/root", "PATH=/usr/local/bin:/usr/sbin:/usr/bin", "LANG=C.UTF-8"]
    clean += [f"{name}={value}" for name, value in os.environ.items() if name.lower().endswith("_proxy")]
    command = ["unshare", "--mount", "--pid", "--fork", "sh", "-ec", mounts, root, *clean]
    return subprocess.run([*command, "bash", "-c", PRELUDE + script], capture_output=True, text=True)


def copy_checkout(to):
    listed = subprocess.check_output(["git", "ls-files", "-zco", "--exclude-standard"], cwd=CHECKOUT, text=True)
    for name in listed.split("\0"):
        if (CHECKOUT / name).is_file():
            (to / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(CHECKOUT / name, to / name)


def prepare(root):
    """A user with a closed home, as on a Pi, and this machine's trust in its own package mirror."""
    if LOCAL_CERTIFICATES.is_dir():
        shutil.copytree(LOCAL_CERTIFICATES, root / LOCAL_CERTIFICATES.relative_to("/"), dirs_exist_ok=True)
        (root / "etc/pip.conf").write_text("[global]\ncert = /etc/ssl/certs/ca-certificates.crt\n")
    inside(root, ADD_USER + "\n! command -v update-ca-certificates || update-ca-certificates").check_returncode()
    copy_checkout(root / "home/musician/sideman")


def follow(root, suite, steps=STEPS):
    for what, script in steps.items():
        began_s, done = time.monotonic(), inside(root, script)
        if done.returncode:
            print(done.stdout[-2000:], done.stderr[-3000:])
        outcome = f"{'FAILED' if done.returncode else 'ran through'} in {time.monotonic() - began_s:.0f} s"
        yield Figure(f"{suite}: {what}", outcome, target="runs through", met=not done.returncode)


def run():
    if os.geteuid() or not shutil.which("mmdebstrap"):
        yield Figure("Fresh Debian roots", "skipped: needs root and mmdebstrap")
        return
    for suite in os.environ.get("SIDEMAN_SUITES", "bookworm trixie").split():
        with tempfile.TemporaryDirectory() as folder:
            Path(folder).chmod(0o755)
            subprocess.run(["mmdebstrap", "--quiet", "--variant=apt", suite, root := Path(folder, suite)], check=True)
            prepare(root)
            yield from follow(root, suite)

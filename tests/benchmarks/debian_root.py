"""A fresh Debian root with a musician's copy of this checkout, for the benchmarks that run `setup.sh`."""

import os
import shutil
import subprocess
from pathlib import Path

CHECKOUT = Path(__file__).parents[2]
LOCAL_CERTIFICATES = Path("/usr/local/share/ca-certificates")
PI = "cd /home/musician/sideman && SUDO_USER=musician ./setup.sh pi"
ADD_USER = """
    echo musician:x:1000:1000::/home/musician:/bin/bash >>/etc/passwd
    echo musician:x:1000: >>/etc/group
    install -d -o musician -g musician -m 700 /home/musician"""
PRELUDE = """set -euxo pipefail
as() { who=$1; shift; setpriv --reuid "$who" --regid "$who" --init-groups --reset-env "$@"; }
"""


def inside(root, script):
    """Its mounts and processes end with it, so nothing is left on this machine."""
    mounts = 'mount --bind "$0" "$0"; mount --rbind /dev "$0/dev"; mount -t proc proc "$0/proc"; exec chroot "$0" "$@"'
    clean = ["env", "-i", "HOME=/root", "PATH=/usr/local/bin:/usr/sbin:/usr/bin", "LANG=C.UTF-8"]
    clean += [f"{name}={value}" for name, value in os.environ.items() if name.lower().endswith("_proxy")]
    command = ["unshare", "--mount", "--pid", "--fork", "sh", "-ec", mounts, root, *clean]
    return subprocess.run([*command, "bash", "-c", PRELUDE + script], capture_output=True, text=True)


def copy_checkout(root):
    shutil.rmtree(to := root / "home/musician/sideman", ignore_errors=True)
    listed = subprocess.check_output(["git", "ls-files", "-zco", "--exclude-standard"], cwd=CHECKOUT, text=True)
    for name in listed.split("\0"):
        if (CHECKOUT / name).is_file():
            (to / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(CHECKOUT / name, to / name)
    return to


def make_root(root, suite, packages=()):
    """With a user whose home is closed, as on a Pi, and this machine's trust in its own package mirror."""
    extra = [f"--include={','.join(packages)}"] if packages else []
    subprocess.run(["mmdebstrap", "--quiet", "--variant=apt", *extra, suite, root], check=True)
    if LOCAL_CERTIFICATES.is_dir():
        shutil.copytree(LOCAL_CERTIFICATES, root / LOCAL_CERTIFICATES.relative_to("/"), dirs_exist_ok=True)
        (root / "etc/pip.conf").write_text("[global]\ncert = /etc/ssl/certs/ca-certificates.crt\n")
    inside(root, ADD_USER + "\n! command -v update-ca-certificates || update-ca-certificates").check_returncode()

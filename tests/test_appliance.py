"""What can be checked of the Pi's set-up without changing this machine. bench_fresh_system runs all of it."""

import subprocess
from pathlib import Path

import pytest

from sideman.perform.programme.wiring import SENDER_PRIORITY
from tests.programs import program

APPLIANCE = Path(__file__).parents[1] / "pi/appliance"
STOCK = "console=tty1 root=PARTUUID=1-02 rootfstype=ext4 fsck.repair=yes rootwait\n"


def test_the_service_file_verifies_and_grants_the_senders_priority(tmp_path):
    unit = (APPLIANCE / "sideman.service").read_text()
    (tmp_path / "sideman.service").write_text(unit.replace("/usr/local/lib/sideman/.venv/bin/sideman", "/bin/true"))
    verify = [program("systemd-analyze"), "verify", "--recursive-errors=no", tmp_path / "sideman.service"]
    result = subprocess.run(verify, capture_output=True, text=True)
    assert (result.returncode, result.stderr) == (0, "")
    assert int(unit.partition("LimitRTPRIO=")[2].split()[0]) >= SENDER_PRIORITY


@pytest.mark.parametrize("before", [STOCK, f"overlayroot=tmpfs {STOCK}"])
def test_the_overlay_spares_other_drives_and_goes_on_once_and_off_again(tmp_path, before):
    def after(calls):
        script = f'source "$0/read_only.sh"; BOOT=$1; put() {{ cat "$1" >"$2"; }}; {calls}'
        subprocess.run(["bash", "-euc", script, APPLIANCE, tmp_path], check=True)
        return (tmp_path / "cmdline.txt").read_text()

    (tmp_path / "cmdline.txt").write_text(before)
    assert after("remove_our_overlay") == before
    assert after("set_overlay $OVERLAY; set_overlay $OVERLAY") == f"overlayroot=tmpfs:recurse=0 {STOCK}"
    assert after("remove_our_overlay") == STOCK

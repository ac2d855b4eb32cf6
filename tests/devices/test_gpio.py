"""The real gpiozero, over a stand-in for lgpio that leaves a pipe where it is loaded, as lgpio does."""

import os
import subprocess
import sys

import pytest

LGPIO = """
import os
os.mkfifo(".lgd-nfy0")
CHIPS = {chips}
BOTH_EDGES = RISING_EDGE = FALLING_EDGE = SET_PULL_NONE = 0
class error(Exception): pass
def gpiochip_open(number):
    if number not in CHIPS: raise error
    return number
def gpio_get_chip_info(handle): return [0, 54, f"gpiochip{{handle}}", CHIPS[handle]]
def gpiochip_close(handle): pass
"""
OPEN = """
from sideman.devices.gpio import gpio
with gpio() as gpiozero:
    print(gpiozero.Device.pin_factory.chip)
"""


@pytest.mark.parametrize(
    ("chips", "header"),
    [
        ({0: "gpio-brcmstb@107d508500", 4: "gpio-brcmstb@107d517c00", 15: "pinctrl-rp1"}, 15),
        ({0: "pinctrl-bcm2711", 1: "raspberrypi-exp-gpio"}, 0),
    ],
)
def test_the_header_is_found_by_its_label_and_no_pipe_is_left_in_the_next_user_s_way(tmp_path, chips, header):
    (tmp_path / "lgpio.py").write_text(LGPIO.format(chips=chips))
    environment = {name: value for name, value in os.environ.items() if name != "GPIOZERO_PIN_FACTORY"}
    environment |= {"TMPDIR": str(tmp_path), "PYTHONPATH": os.pathsep.join([str(tmp_path), *sys.path])}
    for _ in range(2):
        assert int(subprocess.check_output([sys.executable, "-c", OPEN], cwd=tmp_path, env=environment)) == header
    assert not [*tmp_path.rglob(".lgd-*")]

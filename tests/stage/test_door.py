"""Guessing, pairing and TLS."""

import re
import ssl
import subprocess
from contextlib import suppress
from types import SimpleNamespace
from zipfile import ZipFile

import pytest
from aiohttp import web
from cryptography import x509
from playwright.sync_api import expect

from sideman.files.storage.backup import back_up
from sideman.stage.address import is_loopback, own_hosts
from sideman.stage.certificate import certificate_file, tls_context
from sideman.stage.secret import stage_secret
from sideman.stage.web.access import Guesses, PedalPairing
from tests.jack import SIDEMAN, running
from tests.venue import open_stage

pytestmark = pytest.mark.xdist_group("jack")


def test_a_tireless_guesser_gets_twenty_tries_in_an_hour():
    guesses, tries = Guesses(), 0
    for second in range(3600):
        if not guesses.wait_s("guesser", second):
            guesses.wrong("guesser", second)
            tries += 1
    assert tries == 10 + (3599 - 511) // 300


def pairs(pairing, address, now_s):
    with suppress(web.HTTPException):
        pairing.take(address, now_s)
        return True
    return False


@pytest.mark.parametrize(("asking_s", "paired_s"), [(0, 0), (30, 4), (300, None)])
def test_asking_early_costs_four_seconds_and_asking_without_end_never_pairs(asking_s, paired_s):
    pairing = PedalPairing()
    assert not any(pairs(pairing, "phone", half / 2) for half in range(2 * asking_s))
    pairing.open(asking_s)
    assert next((second for second in range(25) if pairs(pairing, "phone", asking_s + second)), None) == paired_s


def test_the_certificate_suits_ios_is_kept_and_is_private_in_a_backup_too(tmp_path):
    tls_context(["10.42.0.1"])
    first = certificate_file().read_bytes()
    made = x509.load_pem_x509_certificate(first)
    assert (made.not_valid_after_utc - made.not_valid_before_utc).days <= 825
    assert [str(name.value) for name in made.extensions.get_extension_for_class(x509.SubjectAlternativeName).value][
        1:
    ] == ["10.42.0.1"]
    tls_context(["192.168.1.9"])
    assert certificate_file().read_bytes() == first and certificate_file().stat().st_mode & 0o077 == 0
    back_up(tmp_path / "all.zip")
    with ZipFile(tmp_path / "all.zip") as backup:
        assert backup.getinfo("data/stage-certificate.pem").external_attr >> 16 & 0o077 == 0
    assert (tmp_path / "all.zip").stat().st_mode & 0o077 == 0
    certificate_file().write_bytes(first[:300])
    assert isinstance(tls_context([]), ssl.SSLContext)
    assert x509.load_pem_x509_certificate(certificate_file().read_bytes()) != made


def test_off_loopback_the_operator_is_led_to_tls_and_the_paddles_stay_plain(stage, browser):
    if not (host := next((host for host in own_hosts() if not is_loopback(host)), None)):
        pytest.skip("This machine has no address but loopback.")
    command = [*SIDEMAN, "stage", "--host", host, "--port", 0, "--synth", "module"]
    with running(command, stdout=subprocess.PIPE, text=True) as process:
        plain = re.search(r"http://\S+", process.stdout.readline())[0]
        page = open_stage(browser, SimpleNamespace(url=plain), ignore_https_errors=True)
        assert page.url.startswith(f"https://{host}:") and page.evaluate("'wakeLock' in navigator")
        assert [cookie["secure"] for cookie in page.context.cookies()] == [True]
        page.click("nav >> text=Room")
        expect(page.locator("#invitation")).to_have_text(f"{plain}vote")
        page.goto(page.url.partition("#")[0] + "vote")
        assert page.url == f"{plain}vote"
        expect(page.locator("#word")).to_have_text("Voting is not open just now.")
        send = "(body) => fetch('/api/secret', {method: 'POST', headers: {'Content-Type': 'application/json'}, body})"
        assert page.evaluate(f"{send}.then((answer) => answer.status)", f'"{stage_secret()}"') == 403
        assert not page.faults
        page.close()

import segno

from sideman.stage import card
from sideman.stage.secret import stage_secret

CONNECTION = """[wifi]
mode=ap
ssid=Sideman-k3mp

[wifi-security]
psk=abcd2345efgh

[ipv4]
address1=10.42.0.1/24
"""


def drawn(text):
    return segno.make_qr(text, error="m").svg_inline(omitsize=True)


def test_the_audiences_half_has_the_wifi_and_the_vote_but_not_the_secret(sideman, tmp_path, monkeypatch):
    (tmp_path / "hotspot").write_text(CONNECTION)
    monkeypatch.setattr(card, "HOTSPOT", tmp_path / "hotspot")
    assert "abcd2345efgh" in sideman("card", "--out", tmp_path / "card.html").output
    band, audience = (tmp_path / "card.html").read_text().split('<section id="audience">')
    assert all("Android" in half and "stay connected" in half for half in (band, audience))
    assert stage_secret() in band and stage_secret() not in audience and "held 0.8 s<td>Stop" in band
    assert drawn("http://10.42.0.1:8080/vote") in audience
    assert drawn("WIFI:T:WPA;S:Sideman-k3mp;P:abcd2345efgh;;") in audience
    assert (tmp_path / "card.html").stat().st_mode & 0o077 == 0


def test_a_networks_name_stays_text(sideman, tmp_path):
    sideman("card", "--out", tmp_path / "card.html", "--wifi", "<i>$Jazz", "--host", "192.168.8.2")
    page = (tmp_path / "card.html").read_text()
    assert "&lt;i&gt;$Jazz" in page and "<i>" not in page and "http://192.168.8.2:8080/vote" in page

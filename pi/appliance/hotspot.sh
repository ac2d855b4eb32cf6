# shellcheck shell=bash
# The Pi's own Wi-Fi network, as a NetworkManager connection.

HOTSPOT=/etc/NetworkManager/system-connections/sideman.nmconnection
GUESTS_UNIT=/etc/systemd/system/sideman-guests.service
GUESTS_SSH=/etc/ssh/sshd_config.d/sideman.conf

random_letters() { head -c 4096 /dev/urandom | LC_ALL=C tr -dc a-hjkmnp-z2-9 | cut -c "1-$1"; }

# Raspberry Pi OS keeps the radio off until it knows whose rules apply.
set_country() {
  command -v raspi-config >/dev/null || return 0
  if [ -n "$1" ]; then
    raspi-config nonint do_wifi_country "${1^^}" || fail "\"$1\" is not a country's code. Give two letters, as in --country GB."
  elif known=$(raspi-config nonint get_wifi_country); then
    raspi-config nonint do_wifi_country "$known"
  else
    fail "The Wi-Fi country is not set, so the radio is off. Add it, as in --hotspot --country GB."
  fi
}

# It comes up at the next boot: starting it now would cut off whoever is logged in over Wi-Fi.
add_hotspot() {
  need network-manager dnsmasq-base wpasupplicant
  [ ! -s "$HOTSPOT" ] || return 0 # The printed card stays right.
  # WPA2 alone, with no protected management frames: the Pi's radio fails as an access point with more.
  nmcli --offline connection add type wifi con-name sideman ssid "Sideman-$(random_letters 4)" \
    connection.autoconnect-priority 100 connection.autoconnect-retries 0 \
    wifi.mode ap wifi.band bg wifi.powersave disable \
    wifi-sec.key-mgmt wpa-psk wifi-sec.proto rsn wifi-sec.pairwise ccmp wifi-sec.group ccmp wifi-sec.pmf disable \
    wifi-sec.psk "$(random_letters 12)" \
    ipv4.method shared ipv4.addresses 10.42.0.1/24 ipv6.method disabled |
    put /dev/stdin "$HOTSPOT" 600
}

# Also from the next boot, so that there is time to add a key.
confine_guests() {
  need nftables
  put pi/appliance/guests.service $GUESTS_UNIT
  put pi/appliance/guests-ssh.conf $GUESTS_SSH
  systemctl --quiet enable sideman-guests
}

remind_of_key() { # HOME
  [ -s "$1/.ssh/authorized_keys" ] || cat <<TEXT
Through the hotspot, SSH takes only a key, and ${SUDO_USER:-root} has none here. Ethernet still takes your password.
Before you reboot, run this on your own computer: ssh-copy-id ${SUDO_USER:-root}@$(uname -n).local
TEXT
}

remove_hotspot() { rm -f "$HOTSPOT" $GUESTS_SSH $GUESTS_UNIT /etc/systemd/system/NetworkManager.service.wants/sideman-guests.service; }

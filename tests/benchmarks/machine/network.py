"""A phone on the hotspot and a computer on the Ethernet, each a network namespace inside the machine."""

WORDS = """
    phone() { ip netns exec phone "$@"; }
    wired() { ip netns exec wired "$@"; }
    # The stage page's certificate is the machine's own, which a musician accepts once.
    loads() { $1 curl --silent --fail --location --insecure --max-time 4 "http://$2"; }
    log_in() { $1 ssh -o BatchMode=yes -o StrictHostKeyChecking=no -o ConnectTimeout=20 "${@:3}" "musician@$2" id -un; }
    never() { if "$@"; then echo "It should have failed: $*" && false; fi; }
"""
JOIN = """
    modprobe mac80211_hwsim radios=2
    ip netns add phone && ip netns add wired
    soon [ -e /sys/class/net/wlan1 ]
    iw phy "$(</sys/class/net/wlan1/phy80211/name)" set netns name phone
    ip link add eth0 type veth peer name lan netns wired
    ip address add 192.168.8.2/24 dev eth0 && ip link set eth0 up
    wired ip address add 192.168.8.1/24 dev lan && wired ip link set lan up
    wired ip route add default via 192.168.8.2
    soon "ip address | grep 10.42.0.1/ >/dev/null"
    card=~musician/sideman-card.html
    read -r name password < <(sed -En 's|.*Wi-Fi <b>(.*)</b><br>Password <b>([^<]*)<.*|\\1 \\2|p' $card)
    wpa_passphrase "$name" "$password" >/run/phone.conf
    phone wpa_supplicant -B -i wlan1 -c /run/phone.conf
    soon "phone iw wlan1 link | grep Connected"
    lease=$(phone busybox udhcpc -i wlan1 -nq -t 9 -s /bin/true 2>&1 | sed -En 's/.*lease of ([0-9.]+).*/\\1/p')
    phone ip address add "$lease/24" dev wlan1 && phone ip route add default via 10.42.0.1
    soon "loads phone 10.42.0.1:8080/ | grep -i '<html'"
    loads phone 10.42.0.1:8080/vote | grep -i '<html'"""
OTHER_PORT = """
    mkdir -p /run/www && echo here >/run/www/index.html
    setpriv --reuid sideman busybox httpd -h /run/www -p 8000
    loads phone 10.42.0.1:8000"""
NOTHING_ELSE = """
    busybox httpd -h /run/www -p 9800 && wired busybox httpd -h /run/www -p 80
    loads wired 192.168.8.2:9800
    ways=("loads phone 10.42.0.1:9800" "loads phone 192.168.8.2:9800" "loads phone 192.168.8.1")
    ways+=("phone timeout 4 busybox nslookup -type=a pi 10.42.0.1")
    for way in "${ways[@]}"; do never $way; done
    # The same tries get through without the rules, so it is the rules that stop them.
    nft delete table inet sideman
    for way in "${ways[@]:0:3}"; do $way; done
    systemctl restart sideman-guests"""
SSH = """
    for address in 10.42.0.1 192.168.8.2; do
        [[ $(log_in phone $address 2>&1) == *"Permission denied (publickey)."* ]]
    done
    [[ $(log_in wired 192.168.8.2 2>&1) == *"Permission denied (publickey,password)."* ]]
    ssh-keygen -q -t ed25519 -N '' -f /run/key
    install -D -o musician /run/key.pub ~musician/.ssh/authorized_keys
    [ "$(log_in phone 10.42.0.1 -i /run/key)" = musician ]"""
NO_FLUIDSYNTH = """
    loginctl enable-linger musician
    soon systemctl --user --machine musician@ --quiet is-active default.target
    sleep 2
    never pgrep --uid musician fluidsynth
    [ "$(systemctl --user --machine musician@ is-enabled fluidsynth)" = masked ]
    loginctl disable-linger musician"""
STEPS = {
    "A second radio joins with the card's password, gets an address and loads both pages": JOIN,
    "It reaches the service's user on another port": OTHER_PORT,
    "It reaches no other service, no name server and not the wired network": NOTHING_ELSE,
    "SSH takes a key from it, and a password only by wire": SSH,
    "A login starts no FluidSynth": NO_FLUIDSYNTH,
}

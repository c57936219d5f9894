#!/bin/sh
# Runs in the guest at boot. wlan0 and wlan1 are the Pi's adapters; four more radios, which it cannot see,
# are the building's access points.
set -eu
modprobe mac80211_hwsim radios=6
udevadm settle
iw reg set DE
ip netns add air
radio=2
for channel in 1 6 11 36; do
    iw phy "phy$radio" set netns name air
    band=$([ "$channel" -le 13 ] && echo g || echo a)
    printf 'interface=wlan%s\nssid=channel%s\nhw_mode=%s\nchannel=%s\n' "$radio" "$channel" "$band" "$channel" \
        >"/run/ap$radio.conf"
    ip netns exec air hostapd -B -P "/run/ap$radio.pid" "/run/ap$radio.conf"
    radio=$((radio + 1))
done

"""Wi-Fi beacons become Scans."""

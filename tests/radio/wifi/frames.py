"""Frames and capture files, built field by field from the specifications."""

import struct
import zlib

AP, OTHER = "a4:2b:b0:11:22:33", "a4:2b:b0:44:55:66"


def radiotap(dbm=-60, mhz=2437, flags=0):
    return struct.pack("<BxHIBxHHb", 0, 15, 0b101010, flags, mhz, 0, dbm)


def body(bssid=AP, *, sender=None, ssid=b"home", channel=6, kind=0x80):
    addresses = bytes.fromhex(f"ffffffffffff{sender or bssid}{bssid}".replace(":", ""))
    elements = bytes([0, len(ssid)]) + ssid + b"\x01\x01\x82" + (bytes([3, 1, channel]) if channel else b"")
    return bytes([kind, 0, 0, 0]) + addresses + struct.pack("<HQHH", 0, 0, 100, 1) + elements


def beacon(bssid=AP, dbm=-60, mhz=2437, *, fcs=None, **options):
    """`fcs` is None for no checksum, or "good", "wrong" or "flagged"."""
    frame = body(bssid, **options)
    if fcs is None:
        return radiotap(dbm, mhz) + frame
    checksum = struct.pack("<I", zlib.crc32(frame) ^ (fcs != "good"))
    return radiotap(dbm, mhz, 0x50 if fcs == "flagged" else 0x10) + frame + checksum


def pcap(timed_frames, link_type=127, snap_bytes=65_535):
    records = (
        struct.pack("<IIII", int(t), round(t % 1 * 1e6), len(frame[:snap_bytes]), len(frame))
        + frame[:snap_bytes]
        for t, frame in timed_frames
    )
    return struct.pack("<IHHiIII", 0xA1B2C3D4, 2, 4, 0, 0, snap_bytes, link_type) + b"".join(records)


def pcapng(link_types, frames_by_interface, time_us=10**6):
    def block(kind, content):
        content += bytes(-len(content) % 4)
        return struct.pack("<II", kind, len(content) + 12) + content + struct.pack("<I", len(content) + 12)

    return (
        block(0x0A0D0D0A, struct.pack("<IHHq", 0x1A2B3C4D, 1, 0, -1))
        + b"".join(block(1, struct.pack("<HxxI", link_type, 0)) for link_type in link_types)
        + b"".join(
            block(6, struct.pack("<5I", interface, *divmod(time_us, 2**32), len(frame), len(frame)) + frame)
            for interface, frame in frames_by_interface
        )
    )

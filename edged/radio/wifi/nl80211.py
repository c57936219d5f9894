"""The few nl80211 requests that edged makes. Numbers are those of linux/nl80211.h.

pyroute2 encodes and decodes them. Its own sockets and `IW` will not do: they have no timeouts, take any
interface's scan for ours, and raise on some neighbours' beacons. Calls block while the driver works, which
is most of a second for some, so the daemon makes them in a thread.
"""

import errno
import os
import socket
import struct
import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from pyroute2.netlink import (
    CTRL_CMD_GETFAMILY,
    GENL_ID_CTRL,
    NETLINK_ADD_MEMBERSHIP,
    NETLINK_GENERIC,
    NLM_F_ACK,
    NLM_F_DUMP,
    NLM_F_REQUEST,
    NLMSG_DONE,
    NLMSG_ERROR,
    SOL_NETLINK,
    ctrlmsg,
    genlmsg,
    nla,
)

STATION, MONITOR = 2, 6
REPLY_S = 5.0

_GET_WIPHY, _SET_WIPHY, _GET_INTERFACE, _SET_INTERFACE = 1, 2, 5, 6
_GET_SCAN, _TRIGGER_SCAN, _NEW_SCAN_RESULTS, _SCAN_ABORTED = 32, 33, 34, 35
_DATAGRAM_BYTES = 32_768  # the most that the kernel puts in one


class _Message(genlmsg):  # type: ignore[misc]
    """Only the attributes that edged reads are decoded."""

    nla_map = (
        (1, "wiphy", "uint32"),
        (3, "ifindex", "uint32"),
        (4, "ifname", "asciiz"),
        (5, "iftype", "uint32"),
        (22, "bands", "*Band"),
        (32, "iftypes", "Types"),
        (38, "mhz", "uint32"),
        (44, "scan_mhz", "*uint32"),
        (47, "bss", "Bss"),
        (52, "ssid", "cdata"),
        (174, "split_dump", "flag"),
    )

    class Types(nla):  # type: ignore[misc]
        nla_map = ((MONITOR, "monitor", "flag"),)

    class Band(nla):  # type: ignore[misc]
        nla_map = ((1, "channels", "*Channel"),)

        class Channel(nla):  # type: ignore[misc]
            nla_map = ((1, "mhz", "uint32"), (2, "disabled", "flag"), (16, "no_20_mhz", "flag"))

    class Bss(nla):  # type: ignore[misc]
        nla_map = (
            (1, "bssid", "cdata"),
            (2, "mhz", "uint32"),
            (6, "elements", "cdata"),
            (7, "mbm", "int32"),
            (10, "age_ms", "uint32"),
        )


@dataclass(frozen=True, slots=True)
class Interface:
    name: str
    index: int
    wiphy: int  # the radio, which several interfaces may share
    type: int
    mhz: int | None
    joined: bool  # to a network. Linux 6.1 leaves this false for some links, so check the carrier too


class Abilities(NamedTuple):
    channels_mhz: list[int]  # those that the adapter and the country allow
    monitor: bool


class Bss(NamedTuple):
    bssid: bytes
    mhz: int
    dbm: float
    age_s: float
    elements: bytes


class Nl80211:
    """Raises FileNotFoundError if the kernel has loaded no Wi-Fi driver."""

    def __init__(self) -> None:
        name = {"CTRL_ATTR_FAMILY_NAME": "nl80211"}
        (family,) = _request(ctrlmsg, GENL_ID_CTRL, CTRL_CMD_GETFAMILY, NLM_F_ACK, name)
        self._family = family.get_attr("CTRL_ATTR_FAMILY_ID")
        self._scan_group = next(
            group.get_attr("CTRL_ATTR_MCAST_GRP_ID")
            for group in family.get_attr("CTRL_ATTR_MCAST_GROUPS")
            if group.get_attr("CTRL_ATTR_MCAST_GRP_NAME") == "scan"
        )

    def _do(self, command: int, **attributes: object) -> None:
        _request(_Message, self._family, command, NLM_F_ACK, attributes)

    def _dump(self, command: int, **attributes: object) -> list[Any]:
        return _request(_Message, self._family, command, NLM_F_DUMP, attributes)

    def interfaces(self) -> list[Interface]:
        return [
            Interface(
                name=reply.get_attr("ifname"),
                index=reply.get_attr("ifindex"),
                wiphy=reply.get_attr("wiphy"),
                type=reply.get_attr("iftype"),
                mhz=reply.get_attr("mhz"),
                joined=reply.get_attr("ssid") is not None,
            )
            for reply in self._dump(_GET_INTERFACE)
            if reply.get_attr("ifname")  # Wi-Fi Direct's helper devices have none
        ]

    def abilities(self, wiphy: int) -> Abilities:
        parts = self._dump(_GET_WIPHY, wiphy=wiphy, split_dump=True)  # unsplit, it leaves out 6 GHz
        channels = [
            channel.get_attr("mhz")
            for part in parts
            for band in part.get_attr("bands") or ()
            for channel in band.get_attr("channels") or ()
            if not channel.get_attr("disabled") and not channel.get_attr("no_20_mhz")
        ]
        types = [part.get_attr("iftypes") for part in parts if part.get_attr("iftypes")]
        return Abilities(sorted(channels), any(listed.get_attr("monitor") for listed in types))

    def set_type(self, index: int, interface_type: int) -> None:
        self._do(_SET_INTERFACE, ifindex=index, iftype=interface_type)

    def tune(self, index: int, mhz: int) -> None:
        self._do(_SET_WIPHY, ifindex=index, mhz=mhz)

    def scan_events(self) -> socket.socket:
        """A socket for `scan_outcome`. Open it before starting a scan, so as not to miss the end."""
        events = _open()
        events.setsockopt(SOL_NETLINK, NETLINK_ADD_MEMBERSHIP, self._scan_group)
        events.setblocking(False)
        return events

    def start_scan(self, index: int, channels_mhz: Iterable[int]) -> None:
        """Naming no network makes it passive: the adapter sends no probe."""
        self._do(_TRIGGER_SCAN, ifindex=index, scan_mhz=list(channels_mhz))

    def scan_results(self, index: int) -> list[Bss]:
        """All that the kernel has cached, from anyone's scans of the last half minute."""
        return [
            Bss(
                bss.get_attr("bssid"),
                bss.get_attr("mhz"),
                bss.get_attr("mbm", 0) / 100,
                bss.get_attr("age_ms", 0) / 1000,
                bss.get_attr("elements", b""),
            )
            for reply in self._dump(_GET_SCAN, ifindex=index)
            if (bss := reply.get_attr("bss"))
        ]


def scan_outcome(event: bytes, index: int) -> bool | None:
    """Whether the interface's scan completed or was aborted; None for any other event."""
    message = _Message(event)
    message.decode()
    if message.get_attr("ifindex") != index:
        return None
    return {_NEW_SCAN_RESULTS: True, _SCAN_ABORTED: False}.get(message["cmd"])


def _open() -> socket.socket:
    link = socket.socket(socket.AF_NETLINK, socket.SOCK_RAW, NETLINK_GENERIC)
    link.bind((0, 0))
    return link


def _request(kind: type, family: int, command: int, flags: int, attributes: dict[str, Any]) -> list[Any]:
    """Each request has a socket of its own, so that no late reply can be taken for the next one's."""
    message = kind()
    message["header"].update(type=family, flags=NLM_F_REQUEST | flags)
    message.update(cmd=command, attrs=list(attributes.items()))
    message.encode()
    with _open() as link:
        link.send(message.data)
        return list(_replies(link, kind))


def _replies(link: socket.socket, kind: type) -> Iterator[Any]:
    deadline = time.monotonic() + REPLY_S
    while (left_s := deadline - time.monotonic()) > 0:
        link.settimeout(left_s)
        data, at = link.recv(_DATAGRAM_BYTES), 0
        while at < len(data):
            length, message_type, error = struct.unpack_from("IH10xi", data, at)
            if message_type in (NLMSG_ERROR, NLMSG_DONE):  # an acknowledgement is error 0
                if error:
                    raise OSError(-error, os.strerror(-error))
                return
            reply = kind(data, offset=at)
            reply.decode()
            yield reply
            at += length + -length % 4
    raise OSError(errno.ETIMEDOUT, os.strerror(errno.ETIMEDOUT))

"""Publishes the room to an MQTT broker, and announces it to Home Assistant as a sensor."""

import asyncio
import hashlib
import json
import logging
import re
import socket
import ssl
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

import aiomqtt

from edged.config import MqttSettings
from edged.errors import EdgedError
from edged.estimate import Estimate
from edged.radio.merge import FIRST_RETRY_S, LAST_RETRY_S
from edged.service.daemon import Daemon
from edged.service.status import VERSION

NO_ROOM = "None"  # the payload that clears a Home Assistant sensor
FAREWELL_S = 2.0

log = logging.getLogger(__name__)


class Publisher:
    def __init__(self, daemon: Daemon, settings: MqttSettings) -> None:
        self._daemon, self._settings = daemon, settings
        self._tls = _tls_context(settings) if settings.tls else None
        self._name = settings.name or _default_name()
        self._topic = f"edged/{self._name}"

    async def run(self) -> NoReturn:
        """Reconnect for ever. Only the present is ever sent, so nothing queues while the broker is away."""
        problems, retry_s = self._daemon.problems, FIRST_RETRY_S
        while True:
            try:
                async with self._client() as client:
                    log.info("Connected to the MQTT broker.")
                    problems.pop("mqtt", None)
                    retry_s = FIRST_RETRY_S
                    await self._converse(client)
            except* (aiomqtt.MqttError, ValueError) as errors:  # ValueError: a host that is no valid name
                problem = (
                    f"MQTT fails: {errors.exceptions[0]}. Check the broker, and [mqtt] in the configuration."
                )
                if problems.get("mqtt") != problem:
                    log.warning("%s", problem)
                problems["mqtt"] = problem
            await asyncio.sleep(retry_s)
            retry_s = min(2 * retry_s, LAST_RETRY_S)

    def _client(self) -> aiomqtt.Client:
        settings = self._settings
        return aiomqtt.Client(
            settings.host or "",
            settings.port or (8883 if settings.tls else 1883),
            username=settings.username,
            password=settings.password,
            identifier=f"edged-{self._name}",
            tls_context=self._tls,
            will=aiomqtt.Will(f"{self._topic}/availability", "offline", qos=1, retain=True),
            max_queued_incoming_messages=16,
        )

    async def _converse(self, client: aiomqtt.Client) -> None:
        try:
            async with asyncio.TaskGroup() as tasks:
                tasks.create_task(self._announce(client))
                tasks.create_task(self._follow(client))
        except asyncio.CancelledError:  # the broker sends the will only when we vanish
            with suppress(aiomqtt.MqttError, TimeoutError):
                async with asyncio.timeout(FAREWELL_S):
                    await self._retain(client, "availability", "offline")
            raise

    async def _follow(self, client: aiomqtt.Client) -> NoReturn:
        with self._daemon.estimates.subscribe() as estimates:
            sent = await self._send(client, self._daemon.where())
            await self._retain(client, "availability", "online")  # only now, with the old room replaced
            while True:
                estimate = await estimates.get()
                if (estimate.state, estimate.room) != (sent.state, sent.room):
                    sent = await self._send(client, estimate)

    async def _send(self, client: aiomqtt.Client, estimate: Estimate) -> Estimate:
        room = f"{NO_ROOM} " if estimate.room == NO_ROOM else estimate.room
        await self._retain(client, "estimate", json.dumps(estimate.to_json()))
        await self._retain(client, "room", room or NO_ROOM)
        return estimate

    async def _retain(self, client: aiomqtt.Client, leaf: str, payload: str) -> None:
        await client.publish(f"{self._topic}/{leaf}", payload, qos=1, retain=True)

    async def _announce(self, client: aiomqtt.Client) -> None:
        """Now, and whenever Home Assistant starts. Reading messages is also what notices a lost broker."""
        prefix, unique = self._settings.discovery_prefix, f"edged_{self._name}"
        sensor = {
            "name": "Room",
            "unique_id": unique,
            "icon": "mdi:floor-plan",
            "state_topic": f"{self._topic}/room",
            "json_attributes_topic": f"{self._topic}/estimate",
            "availability_topic": f"{self._topic}/availability",
            "device": {
                "identifiers": [unique],
                "name": self._name,
                "model": "edged",
                "sw_version": VERSION,
            },
        }
        topic, payload = f"{prefix}/sensor/{unique}/config", json.dumps(sensor)
        if self._settings.discovery:
            await client.subscribe(f"{prefix}/status")
            await client.publish(topic, payload, qos=1, retain=True)
        async for message in client.messages:
            if message.payload == b"online":
                await client.publish(topic, payload, qos=1, retain=True)


def _tls_context(settings: MqttSettings) -> ssl.SSLContext:
    try:
        context = ssl.create_default_context(cafile=settings.ca_file)
        if settings.cert_file:
            context.load_cert_chain(settings.cert_file, settings.key_file, password="")  # never prompt
    except OSError as error:
        raise EdgedError(
            f"[mqtt] Cannot load ca_file, cert_file or key_file: {error.strerror}. "
            "Each must be a PEM file, with no passphrase, that the daemon's user can read."
        ) from None
    return context


def _default_name() -> str:
    """The host's name is not enough, since every new Pi is called raspberrypi."""
    machine_id = Path("/etc/machine-id")
    digest = hashlib.sha256(b"edged" + (machine_id.read_bytes() if machine_id.exists() else b""))
    return f"{re.sub('[^A-Za-z0-9]', '-', socket.gethostname())}-{digest.hexdigest()[:4]}"

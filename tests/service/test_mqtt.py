import getpass
import json
import shutil
import socket
import subprocess
from collections import defaultdict
from contextlib import contextmanager

import pytest

from tests.service.harness import AWKWARD_ROOMS, eventually, model_of, running, scan_in, stay_in

paho = pytest.importorskip("paho.mqtt.client", reason="needs the mqtt extra")

MOSQUITTO = shutil.which("mosquitto") or shutil.which("/usr/sbin/mosquitto")
DISCOVERY = "homeassistant/sensor/edged_cart/config"

pytestmark = pytest.mark.skipif(
    not (MOSQUITTO and shutil.which("openssl")), reason="needs mosquitto and openssl"
)


class Broker:
    """A real mosquitto on loopback, with TLS and a password."""

    def __init__(self, folder):
        self.folder = folder
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        request = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=broker"
        files = "-addext subjectAltName=IP:127.0.0.1 -keyout key.pem -out cert.pem"
        for command in (f"{request} {files}", "mosquitto_passwd -c -b users cart secret"):
            subprocess.run(command.split(), cwd=folder, check=True, capture_output=True)
        (folder / "broker.conf").write_text(
            f"listener {self.port} 127.0.0.1\ncertfile cert.pem\nkeyfile key.pem\n"
            f"password_file users\nuser {getpass.getuser()}\n"
        )

    def config(self, password="secret", trusted=True):
        authority = f'ca_file = "{self.folder}/cert.pem"' * trusted
        login = f'username = "cart"\npassword = "{password}"'
        return f'[mqtt]\nhost = "127.0.0.1"\nport = {self.port}\nname = "cart"\n{login}\n{authority}'

    @contextmanager
    def running(self):
        """Gives a client, whose `heard` holds every payload by topic."""
        with subprocess.Popen([MOSQUITTO, "-c", "broker.conf"], cwd=self.folder) as process:
            client = paho.Client(paho.CallbackAPIVersion.VERSION2)
            client.heard = defaultdict(list)
            client.on_connect = lambda *_: client.subscribe("#")
            client.on_subscribe = lambda *_: client.heard["subscribed"].append(True)
            client.on_message = lambda _, __, message: client.heard[message.topic].append(
                message.payload.decode()
            )
            client.username_pw_set("cart", "secret")
            client.tls_set(str(self.folder / "cert.pem"))
            client.reconnect_delay_set(0.05, 0.05)
            client.connect_async("127.0.0.1", self.port)
            client.loop_start()
            try:
                eventually(lambda: client.heard["subscribed"])
                yield client
            finally:
                client.disconnect()
                client.loop_stop()
                process.terminate()


@pytest.fixture
def broker(tmp_path):
    return Broker(tmp_path)


def mqtt_advice(daemon):
    return " ".join(line for line in daemon.client.status()["advice"] if "MQTT" in line)


def test_home_assistant_finds_the_room_through_restarts_of_itself_and_the_broker(tmp_path, broker):
    with running(tmp_path, scans=stay_in(1), model=model_of(), config=broker.config()) as daemon:
        eventually(lambda: mqtt_advice(daemon))
        for last_round in (False, True):
            with broker.running() as client:
                heard = client.heard
                sensor = json.loads(eventually(lambda heard=heard: heard[DISCOVERY])[0])
                eventually(lambda heard=heard, topic=sensor["availability_topic"]: heard[topic] == ["online"])
                assert heard[sensor["state_topic"]] == ["hall"]
                assert json.loads(heard[sensor["json_attributes_topic"]][0])["state"] == "located"
                assert not mqtt_advice(daemon)
                client.publish("homeassistant/status", "online")
                eventually(lambda heard=heard: len(heard[DISCOVERY]) == 2)
                if last_round:
                    daemon.process.kill()
                    eventually(lambda heard=heard: heard["edged/cart/availability"][-1] == "offline")


def test_any_room_name_is_a_payload_and_never_a_topic_and_a_clean_stop_says_offline(tmp_path, broker):
    scans = [scan_in(t // 10, 2 * t) for t in range(50)]
    with broker.running() as client:
        heard = client.heard
        model = model_of(AWKWARD_ROOMS)
        # The publisher is the watcher that --wait waits for.
        with running(tmp_path, "--wait", "--speed", 100, scans=scans, model=model, config=broker.config()):
            eventually(lambda: "None " in heard["edged/cart/room"])
        assert set(heard["edged/cart/room"]) == {*AWKWARD_ROOMS, "None "}
        assert heard["edged/cart/room"][0] == "None"  # no room yet, which the room called None is not
        eventually(lambda: heard["edged/cart/availability"] == ["online", "offline"])
        assert {topic for topic in heard if "/" in topic} == {
            DISCOVERY,
            *(f"edged/cart/{leaf}" for leaf in ("room", "estimate", "availability")),
        }


@pytest.mark.parametrize(
    ("change", "cause"), [({"trusted": False}, "CERTIFICATE"), ({"password": "hunter2"}, "authorized")]
)
def test_a_refusal_is_explained_and_locating_goes_on(tmp_path, broker, change, cause):
    with (
        broker.running() as client,
        running(tmp_path, scans=stay_in(1), model=model_of(), config=broker.config(**change)) as daemon,
    ):
        assert cause in eventually(lambda: mqtt_advice(daemon))
        assert eventually(lambda: daemon.client.where().room) == "hall"
        assert not client.heard["edged/cart/room"]
        assert "hunter2" not in daemon.log.read_text()

import socket
import threading

from edged.radio.modem.catalogue import all_profiles
from edged.simulate.building import Building
from edged.simulate.modem import SimulatedModem


def test_it_answers_on_a_socket_until_that_closes():
    near, far = socket.socketpair()
    serving = threading.Thread(target=SimulatedModem(Building()).serve, args=(near.fileno(),))
    serving.start()
    with far, far.makefile("rb") as replies:
        far.sendall(b"ATE0\rAT+CGMI\rAT+NONSENSE\r")
        expected = b"ATE0\r\r\nOK\r\n\r\nTelit\r\n\r\nOK\r\n\r\nERROR\r\n"
        assert replies.read(len(expected)) == expected
    serving.join()
    near.close()


def test_its_labelled_and_numeric_surveys_say_the_same():
    def heard(command):
        survey = all_profiles("/nonexistent")["telit"].survey_that_sends(command)
        return survey.read(SimulatedModem(Building()).answer(command))["gsm"]

    assert heard("AT#CSURV") == heard("AT#CSURVC")
    assert len(heard("AT#CSURV")) > 300

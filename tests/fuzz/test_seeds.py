"""The fuzz targets, briefly and repeatably, on damaged copies of their seeds."""

from importlib import import_module
from random import Random

import pytest

from tests.fuzz.__main__ import PARSERS


@pytest.mark.parametrize("parser", PARSERS)
def test_damaged_input_raises_nothing_but_a_message(parser):
    target, random = import_module(f"tests.fuzz.{parser}"), Random(parser)
    assert target.SEEDS
    for _ in range(200):
        data = bytearray(random.choice(target.SEEDS))
        for _ in range(random.randint(0, 3)):
            at = random.randrange(len(data) + 1)
            data[at : at + random.randint(0, 3)] = random.randbytes(random.randint(0, 2))
        target.fuzz(bytes(data))

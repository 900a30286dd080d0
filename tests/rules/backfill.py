"""Gives a Prometheus days of made-up history, through its remote-write receiver."""
import random
import struct
import time
import urllib.request
from collections.abc import Iterable
from dataclasses import dataclass

STRETCH = 3000  # seconds to a request: Prometheus refuses what is an hour behind its newest sample
NOISE = (0.98, 1.02)


@dataclass
class Past:
    """Series that have the same samples."""
    label_sets: list[dict[str, str]]
    value: float
    interval: int  # seconds


def varint(number: int) -> bytes:
    encoded = bytearray()
    while number > 0x7f:
        encoded.append(number & 0x7f | 0x80)
        number >>= 7
    return bytes([*encoded, number])


def field(number: int, content: bytes) -> bytes:
    """A protocol buffer's field of bytes, text or a message."""
    return bytes([number << 3 | 2]) + varint(len(content)) + content


def as_snappy(data: bytes) -> bytes:
    """One literal, so no compression."""
    return varint(len(data)) + b"\xfc" + struct.pack("<I", len(data) - 1) + data


def encoded_labels(labels: dict[str, str]) -> bytes:
    return b"".join(field(1, field(1, name.encode()) + field(2, value.encode()))
                    for name, value in sorted(labels.items()))


def write(url: str, series: Iterable[bytes]) -> None:
    if body := b"".join(field(1, each) for each in series):
        urllib.request.urlopen(url + "/api/v1/write", as_snappy(body), timeout=300).close()


def encoded_samples(rng: random.Random, value: float, stamps: list[bytes]) -> bytes:
    return b"".join(field(2, b"\x09" + struct.pack("<d", value * rng.uniform(*NOISE)) + stamp)
                    for stamp in stamps)


def backfill(url: str, pasts: list[Past], days: int) -> None:
    rng, now = random.Random(1), int(time.time())
    labels = [[encoded_labels(each) for each in past.label_sets] for past in pasts]
    for start in range(now - days * 86400, now, STRETCH):
        seconds = range(start, min(start + STRETCH, now))
        stamps = {interval: [b"\x10" + varint(1000 * at) for at in seconds if at % interval == 0]
                  for interval in {past.interval for past in pasts}}
        samples = [encoded_samples(rng, past.value, stamps[past.interval]) for past in pasts]
        write(url, (each + values for sets, values in zip(labels, samples) for each in sets))

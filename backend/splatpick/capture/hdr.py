"""Tone mapping for the high-dynamic-range video that phones record (ITU-R BT.2100)."""

import numpy as np

from splatpick.core.arrays import Floats, Pixels

PQ, HLG = 16, 18  # FFmpeg's numbers for the transfer curves
_WHITE = 203  # cd/m² of a white surface
_KNEE = 0.7  # brighter light than this is rolled off, in units of white
_BT2020_LUMA = np.array([0.2627, 0.6780, 0.0593], np.float32)
_BT2020_TO_SRGB = np.array(
    [[1.6605, -0.5876, -0.0728], [-0.1246, 1.1329, -0.0083], [-0.0182, -0.1006, 1.1187]], np.float32
)


def to_srgb(signal: Floats, curve: int) -> Pixels:
    """`signal` is (H, W, 3), from 0 to 1, with BT.2020 primaries."""
    light = np.maximum((_hlg_light(signal) if curve == HLG else _pq_light(signal)) @ _BT2020_TO_SRGB.T / _WHITE, 0)
    light = np.where(light < _KNEE, light, _KNEE + (1 - _KNEE) * np.tanh((light - _KNEE) / (1 - _KNEE)))
    encoded = np.where(light < 0.0031308, 12.92 * light, 1.055 * light ** (1 / 2.4) - 0.055)
    return (encoded * 255).round().astype(np.uint8)


def _hlg_light(signal: Floats) -> Floats:  # cd/m² on a 1000 cd/m² display
    scene = np.where(signal < 0.5, signal**2 / 3, (np.exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12)
    return 1000 * scene * (scene @ _BT2020_LUMA)[..., None] ** 0.2


def _pq_light(signal: Floats) -> Floats:  # cd/m²
    root = signal ** (1 / 78.84375)
    return 10_000 * (np.maximum(root - 0.8359375, 0) / (18.8515625 - 18.6875 * root)) ** (1 / 0.1593017578125)

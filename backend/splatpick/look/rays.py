"""Splats as Cycles draws them, without its noise: each ray meets a splat where that is densest along it."""

from typing import NamedTuple

import numpy as np
from numba import prange

from ..core.arrays import Floats, Ints
from ..core.cameras import Camera
from ..render.constants import MIN_ALPHA, NEAR
from ..render.jit import inlined, threaded

BANDS = 8  # groups of rows, each with gradients of its own, so that the result does not depend on the threads
HITS = 256  # the most splats on one ray
MAX_ALPHA, MIN_CLEAR = 0.995, 2e-3
TOE = 0.0031308  # where sRGB's curve begins, in linear light
OUTLIER = 0.05  # a larger error in sRGB pulls no harder
SAMPLES = 64  # Blender picks one splat for each sample; the error counts the noise that this many leave
STEEPEST = 4.0  # of sRGB's curve, when it comes to that noise
COVER = 5e-4  # pull of each ray towards being stopped, so that dark things do not turn into holes


class Rays(NamedTuple):
    """A grid of rays, and the V splats that it may meet, nearest first."""

    across: Floats  # (W,) the slopes x / z of its columns, evenly spaced
    down: Floats  # (H,)
    splats: Ints  # (V,)
    frames: Floats  # (V, 12) the matrix from the camera's axes to the splat's, in standard deviations; then its centre
    boxes: Ints  # (V, 4) first and last column, then row


def cast(
    camera: Camera, columns: range, rows: range, means: Floats, axes: Floats, scales: Floats, opacities: Floats
) -> Rays:
    """Rays through these pixels. `axes`, (N, 3, 3), holds each splat's in its columns."""
    grid = np.array(
        [
            [(columns.start + 0.5 - camera.cx) / camera.fx, columns.step / camera.fx, len(columns)],
            [(rows.start + 0.5 - camera.cy) / camera.fy, rows.step / camera.fy, len(rows)],
        ]
    )
    count = len(means)
    frames, boxes, depths = np.empty((count, 12), np.float32), np.empty((count, 4), np.int32), np.zeros(count)
    _frame(camera.viewmat, grid, means, axes, scales, opacities, frames, boxes, depths)
    met = np.flatnonzero(depths)
    met = met[np.argsort(depths[met])]
    across, down = ((first + step * np.arange(size)).astype(np.float32) for first, step, size in grid)
    return Rays(across, down, met, frames.take(met, 0), boxes.take(met, 0))


def trace(rays: Rays, opacities: Floats, lights: Floats, photo: Floats) -> tuple[Floats, Floats]:
    """The sRGB picture (H, W, 3) of splats with these linear colours (V, 3), and the gradient of its error.

    The gradient, (V, 5), is by colour and by the logarithms of opacity and size.
    """
    picture, gradients = np.empty_like(photo), np.zeros((BANDS, len(lights), 5), np.float32)
    reaches = 2 * np.log(opacities * np.float32(1 / MIN_ALPHA))
    _trace(rays.across, rays.down, rays.frames, rays.boxes, reaches, opacities, lights, photo, picture, gradients)
    return picture, gradients.sum(0)


@inlined
def _turned(view: Floats, row: int, x: float, y: float, z: float) -> float:
    return view[row, 0] * x + view[row, 1] * y + view[row, 2] * z


@threaded
def _frame(
    view: Floats,
    grid: Floats,
    means: Floats,
    axes: Floats,
    scales: Floats,
    opacities: Floats,
    frames: Floats,
    boxes: Ints,
    depths: Floats,
) -> None:
    """Fill the last three arrays. A splat that no ray meets keeps its depth of zero."""
    for i in prange(len(means)):
        mx, my, mz = means[i, 0], means[i, 1], means[i, 2]
        x, y = _turned(view, 0, mx, my, mz) + view[0, 3], _turned(view, 1, mx, my, mz) + view[1, 3]
        z = _turned(view, 2, mx, my, mz) + view[2, 3]
        if not (z > NEAR and opacities[i] > MIN_ALPHA):
            continue
        reach = 2 * np.log(opacities[i] / MIN_ALPHA)
        xx, yy, zz, xz, yz = x * x, y * y, z * z, x * z, y * z  # become the dual conic of the splat's outline
        for k in range(3):
            ax, ay, az, scale = axes[i, 0, k], axes[i, 1, k], axes[i, 2, k], max(scales[i, k], 1e-6 * z)
            a, b, c = _turned(view, 0, ax, ay, az), _turned(view, 1, ax, ay, az), _turned(view, 2, ax, ay, az)
            frames[i, 3 * k], frames[i, 3 * k + 1], frames[i, 3 * k + 2] = a / scale, b / scale, c / scale
            frames[i, 9 + k] = (a * x + b * y + c * z) / scale
            s = reach * scale * scale
            xx, yy, zz, xz, yz = xx - s * a * a, yy - s * b * b, zz - s * c * c, xz - s * a * c, yz - s * b * c
        boxes[i, 0], boxes[i, 1] = _span(x, z, xx, xz, zz, grid[0])
        boxes[i, 2], boxes[i, 3] = _span(y, z, yy, yz, zz, grid[1])
        if boxes[i, 0] <= boxes[i, 1] and boxes[i, 2] <= boxes[i, 3]:
            depths[i] = z


@inlined
def _span(x: float, z: float, xx: float, xz: float, zz: float, grid: Floats) -> tuple[int, int]:
    """The first and last ray between the two planes through the camera that touch an ellipsoid centred at (x, z)."""
    first, step, count = grid[0], grid[1], grid[2]
    if zz == 0 or xz * xz <= xx * zz:  # it surrounds the camera
        return 0, int(count) - 1
    root = np.sqrt(xz * xz - xx * zz)
    low, high = ((xz - root) / zz - first) / step, ((xz + root) / zz - first) / step
    if zz < 0:  # it reaches behind the camera, and so to one edge of the picture
        low, high = (low, count) if x > xz / zz * z else (0.0, high)
    return int(np.ceil(min(max(low, 0), count))), int(np.floor(max(min(high, count - 1), -1)))


@inlined
def _gather(
    across: Floats, sy: float, y: int, frames: Floats, boxes: Ints, reaches: Floats, hits: Floats, met: Ints, n: Ints
) -> None:
    """For each ray x of row y, the `n[x]` splats in `met` by depth, with their depths and squared distances."""
    n[:] = 0
    for i in range(len(boxes)):
        if not boxes[i, 2] <= y <= boxes[i, 3]:
            continue
        a0, b0, c0, u, v, w = frames[i, 0], frames[i, 3], frames[i, 6], frames[i, 9], frames[i, 10], frames[i, 11]
        a1, b1 = frames[i, 1] * sy + frames[i, 2], frames[i, 4] * sy + frames[i, 5]
        c1 = frames[i, 7] * sy + frames[i, 8]
        for x in range(boxes[i, 0], boxes[i, 1] + 1):
            a, b, c = a0 * across[x] + a1, b0 * across[x] + b1, c0 * across[x] + c1
            depth = (a * u + b * v + c * w) / (a * a + b * b + c * c)
            du, dv, dw = depth * a - u, depth * b - v, depth * c - w
            distance, slot = du * du + dv * dv + dw * dw, n[x]
            if distance < reaches[i] and depth > NEAR and slot < HITS:
                n[x] += 1
                while slot and hits[x, slot - 1, 0] > depth:  # they come almost sorted
                    hits[x, slot, 0], hits[x, slot, 1] = hits[x, slot - 1, 0], hits[x, slot - 1, 1]
                    met[x, slot] = met[x, slot - 1]
                    slot -= 1
                hits[x, slot, 0], hits[x, slot, 1], met[x, slot] = depth, distance, i


@inlined
def _compare(light: float, wanted: float) -> tuple[float, float, float]:
    """The sRGB value, the slope of its Huber loss by the light, and the cost of variance in the light."""
    power = 1.055 * max(light, TOE) ** (1 / 2.4)
    value, slope = (12.92 * light, 12.92) if light < TOE else (power - 0.055, power / (2.4 * light))
    return value, min(max(value - wanted, -OUTLIER), OUTLIER) * slope, min(slope, STEEPEST) ** 2 / SAMPLES


@threaded
def _trace(
    across: Floats,
    down: Floats,
    frames: Floats,
    boxes: Ints,
    reaches: Floats,
    opacities: Floats,
    lights: Floats,
    photo: Floats,
    picture: Floats,
    gradients: Floats,
) -> None:
    for band in prange(BANDS):
        hits, met = np.empty((len(across), HITS, 2), np.float32), np.empty((len(across), HITS), np.int32)
        counts, alphas, clears = np.empty(len(across), np.int32), np.empty(HITS), np.empty(HITS)
        sums = gradients[band]
        for y in range(band, len(down), BANDS):
            _gather(across, down[y], y, frames, boxes, reaches, hits, met, counts)
            for x in range(len(across)):
                red, green, blue, clear, n = 0.0, 0.0, 0.0, 1.0, 0
                while n < counts[x] and clear > MIN_CLEAR:
                    i = met[x, n]
                    alphas[n], clears[n] = (
                        min(opacities[i] * np.exp(np.float32(-0.5) * hits[x, n, 1]), MAX_ALPHA),
                        clear,
                    )
                    weight = alphas[n] * clear
                    red, green = red + weight * lights[i, 0], green + weight * lights[i, 1]
                    blue, clear, n = blue + weight * lights[i, 2], clear - weight, n + 1
                picture[y, x, 0], d_red, v_red = _compare(red, photo[y, x, 0])
                picture[y, x, 1], d_green, v_green = _compare(green, photo[y, x, 1])
                picture[y, x, 2], d_blue, v_blue = _compare(blue, photo[y, x, 2])
                behind = COVER + (v_red * red * red + v_green * green * green + v_blue * blue * blue) / 2
                for slot in range(n - 1, -1, -1):
                    i, weight = met[x, slot], alphas[slot] * clears[slot]
                    r, g, b = lights[i, 0], lights[i, 1], lights[i, 2]
                    noise = (v_red * (r - red) ** 2 + v_green * (g - green) ** 2 + v_blue * (b - blue) ** 2) / 2
                    gain = d_red * r + d_green * g + d_blue * b + noise - behind
                    behind += alphas[slot] * gain
                    sums[i, 0] += weight * (d_red + v_red * (r - red))
                    sums[i, 1] += weight * (d_green + v_green * (g - green))
                    sums[i, 2] += weight * (d_blue + v_blue * (b - blue))
                    sums[i, 3] += weight * gain
                    sums[i, 4] += weight * gain * hits[x, slot, 1]

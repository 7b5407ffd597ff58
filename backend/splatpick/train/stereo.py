"""Depth from neighbouring photos by a plane sweep. It covers the floors and walls that feature matching leaves bare."""

from functools import lru_cache

import numpy as np
import torch
from numba import prange
from scipy.ndimage import uniform_filter

from ..core.arrays import Floats, Ints
from ..core.cameras import Camera
from ..render.cpu.lanes import WIDTH, fill, load, smallest, store, where_less
from ..render.jit import kernel, threaded
from .photos import Photos

SIDE = 160  # px; the sweep's picture size
PLANES = 96  # a multiple of the lanes' width
NEIGHBOURS = 5
REACH = 2  # px to each side of a matching window's centre
UNSEEN = 0.15  # the correlation assumed outside a neighbour's picture: about what chance gives
SLOPE_COST, JUMP_COST = 0.25, 2.5  # for a change of one plane, or of more, between adjacent pixels


def neighbours_of(view: int, cameras: list[Camera], depth: float) -> Ints:
    """The views that see what this one does, at `depth` and beyond, from close by but not from the same spot."""
    coarse = cameras[view].resized(5, 5)
    probes = np.concatenate([coarse.unproject(coarse.pixel_centres(), np.full(25, depth * k)) for k in (1, 3)])
    rays = (probes - coarse.position) / np.linalg.norm(probes - coarse.position, axis=1, keepdims=True)
    positions, scores = np.array([camera.position for camera in cameras]), np.zeros(len(cameras))
    for index in np.argsort(np.linalg.norm(positions - positions[view], axis=1))[:100]:
        others = probes - positions[index]
        degrees = np.degrees(np.arccos(np.clip((rays * others).sum(1) / np.linalg.norm(others, axis=1), -1, 1)))
        shared = cameras[index].contains(cameras[index].project(probes)[0])
        scores[index] = (shared * np.minimum(degrees / 3, 1) / (1 + (degrees / 20) ** 2)).sum()
    scores[view] = -1
    return np.argsort(-scores)[: min(NEIGHBOURS, len(cameras) - 1)]


@lru_cache(64)
def _detail(photos: Photos, view: int) -> Floats:
    """A small grey picture with its local mean and contrast evened out, so that products of two correlate them."""
    grey = photos.planes(view, photos.cameras[view].within(SIDE), torch.device("cpu"))[:3].mean(0).numpy()
    detail = grey - uniform_filter(grey, 7)
    return detail / np.sqrt(uniform_filter(detail**2, 7) + 2e-5)


def sweep(photos: Photos, view: int, others: Ints, near: float, far: float) -> Floats:
    """Each pixel's depth at the sweep's size, (H, W)."""
    camera = photos.cameras[view].within(SIDE)
    inverse_depths = np.linspace(1 / far, 1 / near, PLANES, dtype=np.float32)
    products = np.empty((camera.height, camera.width, PLANES), np.float32)
    best, second = np.zeros((2, *products.shape), np.float32)
    for other in others:
        source = photos.cameras[other].within(SIDE)
        to_pixels = source.intrinsics @ source.rotation
        turn = to_pixels @ camera.rotation.T @ np.linalg.inv(camera.intrinsics)
        mapping = np.column_stack([turn, to_pixels @ (camera.position - source.position)]).astype(np.float32)
        _multiply(_detail(photos, view), _detail(photos, int(other)), mapping, inverse_depths, products)
        _keep_two_best(products, best, second)  # the other neighbours may not see the point
    costs = -(best + second) / 2
    smoothed = np.zeros_like(costs)
    _smooth(costs, smoothed, camera.height, camera.width, camera.width, 1)
    _smooth(costs, smoothed, camera.width, camera.height, 1, camera.width)
    planes = smoothed.argmin(2).clip(1, PLANES - 2)[..., None]
    before, at, after = (np.take_along_axis(smoothed, planes + k, 2)[..., 0] for k in (-1, 0, 1))
    between = np.clip((before - after) / np.maximum(2 * (before + after - 2 * at), 1e-6), -0.5, 0.5)
    return 1 / np.interp(planes[..., 0] + between, np.arange(PLANES), inverse_depths)


@threaded
def _multiply(detail: Floats, source: Floats, mapping: Floats, inverse_depths: Floats, products: Floats) -> None:
    """Each pixel times the source's pixel that it would be on each plane."""
    height, width = source.shape
    half, one = np.float32(0.5), np.float32(1)
    for y in prange(detail.shape[0]):
        for x in range(detail.shape[1]):
            u, v = np.float32(x) + half, np.float32(y) + half
            ray_x = mapping[0, 0] * u + mapping[0, 1] * v + mapping[0, 2]
            ray_y = mapping[1, 0] * u + mapping[1, 1] * v + mapping[1, 2]
            ray_z = mapping[2, 0] * u + mapping[2, 1] * v + mapping[2, 2]
            for k in range(PLANES):
                scale = one / (ray_z + mapping[2, 3] * inverse_depths[k])
                sx = (ray_x + mapping[0, 3] * inverse_depths[k]) * scale - half
                sy = (ray_y + mapping[1, 3] * inverse_depths[k]) * scale - half
                products[y, x, k] = UNSEEN
                if scale > 0 and 0 <= sx < width - 1 and 0 <= sy < height - 1:
                    left, top = np.uint32(sx), np.uint32(sy)
                    right, bottom, fx = np.uint32(left + 1), np.uint32(top + 1), sx - np.float32(left)
                    upper = source[top, left] + fx * (source[top, right] - source[top, left])
                    lower = source[bottom, left] + fx * (source[bottom, right] - source[bottom, left])
                    products[y, x, k] = detail[y, x] * (upper + (sy - np.float32(top)) * (lower - upper))


@threaded
def _keep_two_best(products: Floats, best: Floats, second: Floats) -> None:
    """Average the products over each window, and merge the result into the two best so far."""
    height, width, _ = products.shape
    for y in prange(height):
        rows = range(max(0, int(y - REACH)), min(height, int(y + REACH + 1)))
        for x in range(width):
            columns = range(max(0, x - REACH), min(width, x + REACH + 1))
            for k in range(0, PLANES, WIDTH):
                score = fill(0)
                for row in rows:
                    for column in columns:
                        score += load(products, (row * width + column) * PLANES + k)
                score *= 1 / (len(rows) * len(columns))
                at = (np.int64(y) * width + x) * PLANES + k
                first, next_best = load(best, at), load(second, at)
                store(best, at, where_less(first, score, score, first))
                store(second, at, where_less(first, score, first, where_less(next_best, score, score, next_best)))


@kernel
def _smooth(costs: Floats, totals: Floats, lines: int, length: int, line_stride: int, stride: int) -> None:
    """Semi-global matching: add the cheapest way to reach each plane, along each line from both its ends."""
    paths = np.full((2, PLANES + 2), np.inf, np.float32)  # the last pixel's and this one's, with a guard at each end
    for line in range(2 * lines):
        paths[:, 1:-1] = 0
        least = np.float32(0)
        for step in range(length):
            at = (line // 2 * line_stride + (step if line % 2 else length - 1 - step) * stride) * PLANES
            last, this, lowest = step % 2 * (PLANES + 2), (1 - step % 2) * (PLANES + 2), fill(np.inf)
            for k in range(0, PLANES, WIDTH):
                same, nearer, farther = load(paths, last + k + 1), load(paths, last + k + 2), load(paths, last + k)
                sloped = where_less(nearer, farther, nearer, farther) + SLOPE_COST
                path = where_less(same, sloped, same, sloped) - least
                path = where_less(path, JUMP_COST, path, JUMP_COST) + load(costs, at + k)
                store(paths, this + k + 1, path)
                store(totals, at + k, load(totals, at + k) + path)
                lowest = where_less(path, lowest, path, lowest)
            least = smallest(lowest)

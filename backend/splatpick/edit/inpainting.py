"""Filling holes in a texture: smoothly, or with patches copied from the rest of it."""

import numpy as np
from scipy import fft, sparse
from scipy.ndimage import binary_dilation, gaussian_filter, minimum_filter, uniform_filter
from scipy.sparse.linalg import splu

from ..core.arrays import Bools, Floats

HALF = 8  # texels from a patch's middle to its edge
LEVELLING = 0.75  # how much of a difference in mean colour a match is forgiven, since blending takes it out


def smoothed(values: Floats, weights: Floats, sigma: float) -> Floats:
    """Weighted local means of (H, W, C), reaching ever further where there is no weight near."""
    weights = weights[..., None].astype(np.float32)
    return _pull(np.concatenate([values * weights, weights], 2), sigma)


def _pull(sums: Floats, sigma: float) -> Floats:
    height, width, _ = sums.shape
    if max(height, width) <= 2:
        total = sums.sum((0, 1))
        return np.broadcast_to(total[:-1] / max(total[-1], 1e-20), (height, width, len(total) - 1))
    even = np.pad(sums, ((0, height % 2), (0, width % 2), (0, 0)))
    wide = _pull((even[::2, ::2] + even[1::2, ::2] + even[::2, 1::2] + even[1::2, 1::2]) / 4, max(1, sigma / 2))
    wide = uniform_filter(wide.repeat(2, 0).repeat(2, 1)[:height, :width], (3, 3, 0), mode="nearest")
    if sigma > 2:
        return wide
    near = gaussian_filter(sums, (sigma, sigma, 0), mode="constant")
    return (near[..., :-1] + 0.03 * wide) / (near[..., -1:] + 0.03)


def slopes(texture: Floats) -> Floats:
    """(H, W, 2C) the steps to the next row, then to the next column."""
    return np.concatenate(
        [np.diff(texture, axis=0, append=texture[-1:]), np.diff(texture, append=texture[:, -1:], axis=1)], 2
    )


def blended(texture: Floats, hole: Bools, steps: Floats | None = None, usable: Bools | None = None) -> Floats:
    """The texture (H, W, C) with the hole made to follow `slopes`, or flat, and to meet the usable texels round it."""
    height, width, channels = texture.shape
    inside = hole.ravel() if usable is None else (hole | usable).ravel()
    if not hole.any():
        return texture
    down, across = (sparse.eye_array(n - 1, n, k=1) - sparse.eye_array(n - 1, n) for n in (height, width))
    edges = sparse.vstack([sparse.kron(down, sparse.eye_array(width)), sparse.kron(sparse.eye_array(height), across)])
    wanted = np.zeros((edges.shape[0], channels))
    if steps is not None:
        wanted = np.concatenate(
            [part.reshape(-1, channels) for part in (steps[:-1, :, :channels], steps[:, :-1, channels:])]
        )
    kept = np.ones(len(wanted), bool) if usable is None else abs(edges) @ inside.astype(float) == 2
    edges, result = edges.tocsr()[kept].tocsc(), texture.reshape(-1, channels).copy()
    free, fixed = edges[:, hole.ravel()], edges[:, ~hole.ravel()]
    hold = 1e-7  # towards the texture as it is, for a part of the hole that meets nothing
    matrix = (free.T @ free + hold * sparse.eye_array(free.shape[1])).tocsc()
    pull = free.T @ (wanted[kept] - fixed @ result[~hole.ravel()]) + hold * result[hole.ravel()]
    result[hole.ravel()] = splu(matrix, permc_spec="MMD_AT_PLUS_A").solve(pull)
    return result.reshape(texture.shape)


def copy_patches(texture: Floats, steps: Floats, known: Bools, hole: Bools) -> Floats:
    """`steps`, the texture's slopes, with the hole's taken from the patches that best continue what is round it."""
    steps = np.where(hole[..., None], 0, steps)
    for half in HALF, HALF // 2, 2:
        sources = minimum_filter(known, 2 * half + 1, mode="constant")[half:-half, half:-half]
        if sources.sum() > 200:
            break
    else:
        return steps
    side, channels, margin = 2 * half + 1, texture.shape[2], ((half, half), (half, half))
    original = np.concatenate([texture - texture[known].mean(0), steps], 2, dtype=np.float32) * known[..., None]
    shape = [fft.next_fast_len(n, True) for n in known.shape]
    planes = np.moveaxis(original[..., :channels], 2, 0)
    spectra = fft.rfft2(np.concatenate([planes, (planes**2).sum(0, keepdims=True)]), shape)
    canvas, trust, todo = (
        np.pad(original, (*margin, (0, 0))),
        np.pad(known, margin).astype(np.float32),
        np.pad(hole, margin),
    )
    while (front := todo & binary_dilation(trust > 0, iterations=2)).any() or (front := todo).any():
        # Lines and edges first, so that they run on across the hole.
        busy = uniform_filter(np.abs(canvas[..., channels:]).sum(2) * trust, 7)
        y, x = np.unravel_index(np.where(front, uniform_filter(trust, side) * (busy + 1e-3), -1).argmax(), todo.shape)
        window = np.s_[y - half : y + half + 1, x - half : x + half + 1]
        weights, patch = trust[window], np.moveaxis(canvas[window][..., :channels], 2, 0)
        total = weights.sum() + 1e-6
        probes = fft.rfft2(np.concatenate([patch * weights, weights[None]]), shape).conj()
        products = np.concatenate([spectra * probes[-1], (spectra[:-1] * probes[:-1]).sum(0, keepdims=True)])
        *sums, squares, crossed = fft.irfft2(products, shape)[:, : sources.shape[0], : sources.shape[1]]
        offsets = (np.array(sums) - (patch * weights).sum((1, 2))[:, None, None]) / total
        costs = squares - 2 * crossed - LEVELLING * total * (offsets**2).sum(0)
        top, left = np.unravel_index(np.where(sources, costs, np.inf).argmin(), sources.shape)
        copy, new = original[top : top + side, left : left + side].copy(), todo[window].copy()
        copy[..., :channels] -= offsets[:, top, left]
        canvas[window][new], trust[window][new], todo[window] = copy[new], max(float(total) / side**2, 1e-3), False
    return np.where(hole[..., None], canvas[half:-half, half:-half, channels:], steps)


def calmed(steps: Floats, known: Bools, hole: Bools) -> Floats:
    """Slopes with the hole's no steeper than those round it, since a plain area may be too small to copy from."""
    rim, sizes = known & binary_dilation(hole, iterations=5), np.abs(steps).mean(2, keepdims=True)
    if not rim.any():
        return steps
    usual, steepest = np.quantile(sizes[rim], [0.75, 0.97])
    copied = np.maximum(gaussian_filter(sizes, (2, 2, 0)) / (usual + 1e-6), sizes / (steepest + 1e-6))
    return np.where(hole[..., None], steps / copied.clip(min=1) ** 2, steps)

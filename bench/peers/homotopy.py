"""Time streaming l1 recovery by scikit-learn's LARS, on one thread with a precomputed Gram matrix.

Usage: homotopy.py FRAMES.npy SENSING.npy COUNT CHECKED_COLUMNS SOLUTIONS.npy
Each window of three columns starts cold; the first column is given, and there is no reweighting.
Prints the seconds a frame as JSON.

LARS stops within 1e-7 of its penalty, which at these frames' level is a few percent of it. The
timing keeps that shortcut. The solutions saved for comparison, of each frame's first columns, are
solved again at a level where it plays no part.
"""

import json
import sys
import time

import numpy as np
import pywt
from numpy.typing import NDArray
from sklearn.linear_model import lars_path
from threadpoolctl import threadpool_limits

Array = NDArray[np.float64]
SPAN, ROOT_WEIGHT, EXACT_LEVEL = 3, 0.5**0.5, 1e6


def recover(design: Array, gram: Array, basis: Array, measured: Array, first: Array) -> Array:
    """Slide the window along one frame."""
    size, columns = len(basis), measured.shape[1]
    frame = np.empty((size, columns))
    frame[:, 0] = first
    for start in range(1, columns - SPAN + 1):
        samples = measured[:, start : start + SPAN].ravel(order="F")
        y = np.pad(np.append(samples, ROOT_WEIGHT * frame[:, start - 1]), (0, (SPAN - 1) * size))
        target = design.T @ y
        alpha = 0.01 * np.abs(target).max() / len(y)
        _, _, h = lars_path(
            design, y, target, Gram=gram, method="lasso", alpha_min=alpha, max_iter=2000, return_path=False
        )
        frame[:, start : start + SPAN] = basis @ h.reshape(SPAN, size).T
    return frame


def main() -> None:
    """Build the window's matrices outside the timing."""
    frames = np.load(sys.argv[1])[: int(sys.argv[3])].astype(np.float64)
    sensing = np.load(sys.argv[2]).astype(np.float64)
    basis = np.hstack(pywt.wavedec(np.eye(sensing.shape[1]), "db4", "periodization", 4))
    each, step = np.eye(SPAN), ROOT_WEIGHT * (np.eye(SPAN) - np.eye(SPAN, k=-1))
    design = np.vstack([np.kron(each, sensing @ basis), np.kron(step, basis)], dtype=np.float64)
    gram = design.T @ design
    with threadpool_limits(1):
        start = time.perf_counter()
        for frame in frames:
            recover(design, gram, basis, sensing @ frame, frame[:, 0])
        seconds = time.perf_counter() - start
        loud = EXACT_LEVEL * frames[:, :, : int(sys.argv[4])]
        solutions = [recover(design, gram, basis, sensing @ f, f[:, 0]) for f in loud]
    np.save(sys.argv[5], np.stack(solutions) / EXACT_LEVEL)
    print(json.dumps({"seconds": seconds / len(frames)}))


if __name__ == "__main__":
    main()

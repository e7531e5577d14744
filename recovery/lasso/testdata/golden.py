"""Write golden.json: the streaming and non-negative problems solved by scikit-learn.

Run from this folder: python golden.py
"""

import json
from pathlib import Path

import numpy as np
import pywt
from numpy.typing import NDArray
from sklearn.linear_model import lars_path

Array = NDArray[np.float64]
SIZE, ROWS, COLUMNS, SPAN = 128, 32, 6, 3
BASIS = np.array([np.concatenate(pywt.wavedec(e, "db4", "periodization", 4)) for e in np.eye(SIZE)])


def lasso(x: Array, y: Array, weights: Array, *, positive: bool = False) -> Array:
    """Minimise |xh - y|^2 / 2 + sum(weights * |h|)."""
    top = weights.max()
    # LARS stops within an absolute tolerance of alpha, so alpha is brought to 1.
    scale = len(y) / top
    path = lars_path(
        x * top / weights, y * scale, method="lasso", alpha_min=1.0, max_iter=5000, positive=positive
    )
    return np.asarray(path[2][:, -1] / scale * top / weights)


def stream(sensing: Array, frame: Array, *, reweight: bool, oracle: bool) -> Array:
    """Recover frame from its measurements, a window at a time, each from a cold start."""
    columns = [frame[:, 0]] if oracle else []
    guess = np.zeros(SPAN * SIZE)
    for start in range(len(columns), COLUMNS - SPAN + 1):
        blocks, values = [], []
        for c, pick in enumerate(np.eye(SPAN)):
            a = sensing[(start + c) % len(sensing)]
            blocks.append(np.kron(pick, a @ BASIS))
            values.append(a @ frame[:, start + c])
            if c > 0 or columns:
                blocks.append(np.kron(pick - np.eye(SPAN, k=-1)[c], BASIS) * 0.5**0.5)
                values.append(columns[-1] * 0.5**0.5 if c == 0 else np.zeros(SIZE))
        x, y = np.vstack(blocks), np.concatenate(values)
        beta = ROWS * (guess @ guess) / np.abs(guess).sum() ** 2 if reweight and guess.any() else 0
        h = lasso(x, y, 0.01 * np.abs(x.T @ y).max() / (beta * np.abs(guess) + 1))
        columns.append(BASIS @ h[:SIZE])
        guess = np.concatenate([h[SIZE:], h[-SIZE:]])
    columns += [BASIS @ part for part in np.split(h, SPAN)[1:]]
    return np.stack(columns, axis=1)


def non_negative(sensing: Array, frame: Array) -> Array:
    """Recover each column on its own."""
    columns = []
    for t, column in enumerate(frame.T):
        a = sensing[t % len(sensing)]
        y = a @ column
        weights = np.full(SIZE, 1e-5 * (a.T @ y).max())
        ridged = np.vstack([a, (1e-8 / 9) ** 0.5 * np.eye(SIZE)])
        columns.append(lasso(ridged, np.pad(y, (0, SIZE)), weights, positive=True))
    return np.stack(columns, axis=1)


def flat(values: Array) -> list[float]:
    """List values by rows, to five decimals."""
    return [float(v) for v in values.round(5).ravel()]


def main() -> None:
    """Solve one frame of two drifting peaks in each way."""
    signs = np.random.default_rng(1).choice([-1.0, 1.0], (2, ROWS, SIZE))
    sensing = signs / (3 * ROWS**0.5)
    row, column = np.ogrid[:SIZE, :COLUMNS]
    peaks = np.exp(-((row - 30 - column) ** 2) / 20) + 0.6 * np.exp(-((row - 90 + column) ** 2) / 6)
    frame = peaks.round(5)
    recovered = {
        "plain": stream(sensing[:1], frame, reweight=False, oracle=False),
        "oracle": stream(sensing[:1], frame, reweight=False, oracle=True),
        "reweighted": stream(sensing[:1], frame, reweight=True, oracle=False),
        "cycled": stream(sensing, frame, reweight=True, oracle=False),
        "nonnegative": non_negative(sensing, frame),
    }
    golden = {
        "signs": ["".join("+" if s > 0 else "-" for s in a.ravel()) for a in signs],
        "frame": flat(frame),
        "recovered": {name: flat(values) for name, values in recovered.items()},
    }
    Path("golden.json").write_text(json.dumps(golden, separators=(",", ":")) + "\n")


if __name__ == "__main__":
    main()

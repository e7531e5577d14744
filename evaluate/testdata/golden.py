"""Write golden.json: scikit-image's scores for small pairs of frames.

Run from this folder: python golden.py
"""

import json
from pathlib import Path

import numpy as np
from skimage import metrics


def case(rows: int, columns: int, window: int, noise: float) -> dict[str, object]:
    """Score a noisy copy, which overshoots [0, 1], of a noisy ramp."""
    rng = np.random.default_rng(rows)
    ramp = np.linspace(0, 0.7, rows * columns).reshape(rows, columns)
    truth = (ramp + 0.3 * rng.random(ramp.shape)).round(3)
    recovered = (truth + noise * rng.standard_normal(ramp.shape)).round(3)
    clipped = recovered.clip(0, 1)
    mse = metrics.mean_squared_error(truth, clipped)
    return {
        "rows": rows,
        "truth": truth.ravel().tolist(),
        "recovered": recovered.ravel().tolist(),
        "snr": 10 * np.log10(truth.var() / mse),
        "psnr": metrics.peak_signal_noise_ratio(truth, clipped, data_range=1),
        "ssim": metrics.structural_similarity(truth, clipped, win_size=window, data_range=1),
        "mse": mse,
    }


if __name__ == "__main__":
    cases = [case(19, 23, 7, 0.2), case(16, 9, 7, 0.01), case(7, 7, 7, 0.1), case(12, 4, 3, 0.1)]
    Path("golden.json").write_text(json.dumps(cases, separators=(",", ":")) + "\n")

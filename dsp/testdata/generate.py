"""Write golden.json: SciPy's spectrograms and resamplings of one noise signal."""

import json
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy import signal

Floats = NDArray[np.float64]


def rounded(values: Floats) -> list[float]:
    return [float(f"{v:.7g}") for v in values.ravel()]


def power(x: Floats, name: str, size: int, hop: int) -> Floats:
    window = signal.get_window(name, size, fftbins=name == "hann")
    _, _, magnitude = signal.spectrogram(
        x, window=window, noverlap=size - hop, detrend=False, mode="magnitude", scaling="spectrum"
    )
    return np.asarray((magnitude.T * window.sum()) ** 2)


def mel_filters(bands: int, size: int, rate: float) -> Floats:
    mels = np.linspace(0, 2595 * np.log10(1 + rate / 2 / 700), bands + 2)
    corners = 700 * (10 ** (mels / 2595) - 1)
    bins = np.fft.rfftfreq(size, 1 / rate)
    return np.array([np.interp(bins, corners[b : b + 3], [0, 1, 0]) for b in range(bands)])


def main() -> None:
    x = np.round(np.random.default_rng(0).uniform(-1, 1, 200), 3)
    spectrograms = []
    for name, size, hop, mel in (("hann", 32, 12, 0), ("hamming", 25, 25, 0), ("hamming", 64, 20, 8)):
        values = power(x, name, size, hop)
        if mel:
            values = values @ mel_filters(mel, size, 8000).T
        settings = {"window": name, "size": size, "hop": hop, "mel": mel, "rate": 8000}
        spectrograms.append({"settings": settings, "power": rounded(values)})
    resamplings = [
        {"from": old, "to": new, "samples": rounded(signal.resample_poly(x, new, old))}
        for old, new in ((44100, 8000), (48000, 16000), (8000, 11025), (100, 200))
    ]
    golden = {"signal": rounded(x), "spectrograms": spectrograms, "resamplings": resamplings}
    Path(__file__).with_name("golden.json").write_text(json.dumps(golden) + "\n")


if __name__ == "__main__":
    main()

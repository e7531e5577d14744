"""Print as JSON what Pillow and SciPy read from files.

Usage: oracle.py SIZE FILE...
An image gives its central square at SIZE x SIZE; a WAV file, the mean of its channels.
"""

import json
import sys
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps
from scipy.io import wavfile

Floats = NDArray[np.float64]
PNG_DEPTH_OFFSET = 24


def gray(path: Path) -> Floats:
    """Return the upright image's BT.601 luma over white."""
    with path.open("rb") as file:
        image = ImageOps.exif_transpose(Image.open(file))
    key = image.info.get("transparency")
    if image.mode == "I;16":
        levels = np.asarray(image)
        return np.where(levels == key, 1.0, levels / 65535)
    if image.mode == "L" and key is not None:  # Pillow widens the pixels to 8 bits but not the key
        image.info["transparency"] = key * 255 // (2 ** path.read_bytes()[PNG_DEPTH_OFFSET] - 1)
    rgba = np.asarray(image.convert("RGBA")) / 255
    return np.asarray(rgba[..., :3] @ [0.299, 0.587, 0.114] * rgba[..., 3] + 1 - rgba[..., 3])


def frame(path: Path, size: int) -> Floats:
    plane = gray(path)
    side = min(plane.shape)
    top, left = ((length - side) // 2 for length in plane.shape)
    square = Image.fromarray(plane[top : top + side, left : left + side].astype(np.float32))
    return np.asarray(square.resize((size, size), Image.Resampling.BICUBIC), np.float64).clip(0, 1)


def samples(path: Path) -> Floats:
    content = path.read_bytes()
    try:
        _, data = wavfile.read(path)
    except ValueError:  # SciPy refuses 24-bit data with a partial last sample
        start = content.index(b"data") + 8
        count = int.from_bytes(content[start - 4 : start], "little") // 3
        triples = (content[start + 3 * i : start + 3 * i + 3] for i in range(count))
        return np.array([int.from_bytes(triple, "little", signed=True) / 2**23 for triple in triples])
    scaled = data.astype(np.float64)
    if data.dtype.kind != "f":
        scaled = scaled / 2 ** (8 * data.itemsize - 1) - (data.dtype.kind == "u")
    return np.asarray(scaled.reshape(len(scaled), -1).mean(axis=1))


def main() -> None:
    size, paths = int(sys.argv[1]), map(Path, sys.argv[2:])
    values = [samples(p) if p.suffix == ".wav" else frame(p, size) for p in paths]
    print(json.dumps([v.ravel().tolist() for v in values]))


if __name__ == "__main__":
    main()

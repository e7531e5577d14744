"""Time Pillow at making 128x128 gray centre crops of a folder's JPEGs, with a thread a core.

Usage: thumbnails.py FOLDER full|draft
In draft mode libjpeg-turbo decodes at a reduced scale, which changes the pixels a little.
Prints the seconds an image as JSON.
"""

import json
import os
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from PIL import Image

SIZE = (128, 128)


def shrink(path: Path, *, draft: bool) -> Image.Image:
    """Crop and resize in one pass."""
    with Image.open(path) as photo:
        if draft:
            photo.draft("L", SIZE)
        side = min(photo.size)
        x, y = ((length - side) // 2 for length in photo.size)
        return photo.convert("L").resize(SIZE, Image.Resampling.BICUBIC, (x, y, x + side, y + side))


def main() -> None:
    """List the files outside the timing."""
    paths, draft = list(Path(sys.argv[1]).rglob("*.jpg")), sys.argv[2] == "draft"
    start = time.perf_counter()
    with ThreadPoolExecutor(int(os.environ["CHIRPLINE_CORES"])) as pool:
        count = sum(1 for _ in pool.map(lambda path: shrink(path, draft=draft), paths))
    print(json.dumps({"seconds": (time.perf_counter() - start) / count}))


if __name__ == "__main__":
    main()

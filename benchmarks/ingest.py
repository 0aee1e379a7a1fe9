"""A whole default ingest against one bare PyTorch pass of the encoder over the same pictures, in one run.

    python -m benchmarks.ingest ../shared/paintings/val [COUNT]

Each side is a process of its own, from start to exit. The bare pass decodes with Pillow and runs the vision tower.
"""

import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

BATCH = 8


def bare_pass(paths: list[str]) -> None:
    """Prints the seconds spent inside the model."""
    import numpy as np
    import torch
    from PIL import Image
    from transformers import SiglipVisionModel

    from emile.extractors.hub import DEVICE, load_pretrained
    from emile.extractors.weight_files import DEFAULT_ENCODER

    model, inside = load_pretrained(SiglipVisionModel, DEFAULT_ENCODER), 0.0
    for start in range(0, len(paths), BATCH):
        squares = [
            np.asarray(Image.open(path).convert("RGB").resize((224, 224))) for path in paths[start : start + BATCH]
        ]
        pixels = torch.tensor(np.stack(squares)).permute(0, 3, 1, 2).to(DEVICE) / 127.5 - 1
        began = time.perf_counter()
        with torch.inference_mode():
            model(pixels).pooler_output.cpu()
        inside += time.perf_counter() - began
    print(inside)


def timed(*arguments: str) -> tuple[float, float, float, str]:
    """Wall seconds, CPU seconds, peak megabytes and the output of a Python process."""
    began = time.perf_counter()
    with subprocess.Popen([sys.executable, *arguments], stdout=subprocess.PIPE, text=True) as process:
        _, status, usage = os.wait4(process.pid, 0)
        if status:
            sys.exit(f"{' '.join(arguments[:3])} failed")
        output = process.stdout.read() if process.stdout else ""
    return time.perf_counter() - began, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024, output


def main(folder: Path, count: int) -> None:
    paths = [str(path) for path in sorted(folder.glob("*.jpg"))[:count]]
    bare = timed("-m", "benchmarks.ingest", "--bare", *paths)
    with TemporaryDirectory() as library:
        whole = timed("-m", "emile", "ingest", "--pixels-only", "--library", library, *paths)
    print(f"{len(paths)} pictures on {os.cpu_count()} cores")
    for name, (wall, cpu, peak, _) in (("bare pass", bare), ("ingest", whole)):
        print(f"{name:10} {wall:7.1f} s wall {cpu:7.1f} s CPU {len(paths) / wall:5.2f} a second {peak:6.0f} MB")
    print(f"ratio      {whole[0] / bare[0]:7.2f} wall   {whole[1] / bare[1]:7.2f} CPU")
    print(f"against the time inside the model alone: {whole[0] / float(bare[3]):.2f} wall")


if __name__ == "__main__":
    if sys.argv[1] == "--bare":
        bare_pass(sys.argv[2:])
    else:
        main(Path(sys.argv[1]), int(sys.argv[2]) if sys.argv[2:] else 200)

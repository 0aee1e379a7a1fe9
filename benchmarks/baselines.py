"""What an ingest is timed against: `python -m benchmarks.baselines A|B PICTURE...`. Both decode with Pillow."""

import sys
from collections.abc import Iterator, Sequence

import numpy as np
import torch
from PIL import Image

from emile.extractors.hub import DEVICE, load_pretrained
from emile.extractors.weight_files import DEFAULT_ENCODER

BATCH = 8
SIDE_PX = 224
PEOPLE = ((0, 0, 0.5, 1), (0.5, 0, 1, 1), (0.25, 0, 0.75, 1), (0, 0, 1, 1))  # in fractions of the picture


def batches(paths: Sequence[str]) -> Iterator[tuple[list[Image.Image], torch.Tensor]]:
    for start in range(0, len(paths), BATCH):
        images = [Image.open(path).convert("RGB") for path in paths[start : start + BATCH]]
        squares = np.stack([np.asarray(image.resize((SIDE_PX, SIDE_PX))) for image in images])
        yield images, torch.tensor(squares).permute(0, 3, 1, 2).to(DEVICE) / 127.5 - 1


def bare_pass(paths: Sequence[str]) -> None:
    """One eager pass of the encoder, as transformers runs it."""
    from transformers import SiglipVisionModel

    model = load_pretrained(SiglipVisionModel, DEFAULT_ENCODER)
    with torch.inference_mode():
        for _, pixels in batches(paths):
            model(pixels).pooler_output.cpu()


def published_pipeline(paths: Sequence[str]) -> None:
    """ResNet-50 and YOLOv6-s, untrained, then MediaPipe on four crops. It concludes and stores nothing."""
    from mediapipe.python.solutions.pose import Pose
    from torchvision.models import resnet50

    from emile.extractors.yolo import ultralytics

    classifier = resnet50().eval().to(DEVICE)
    detector = ultralytics.nn.tasks.DetectionModel("yolov6s.yaml", verbose=False).eval().fuse(verbose=False).to(DEVICE)
    with torch.inference_mode(), Pose(static_image_mode=True) as pose:
        for images, pixels in batches(paths):
            classifier(pixels).cpu()
            detector(pixels)[0].cpu()
            for image in images:
                for box in PEOPLE:
                    pose.process(np.asarray(image.crop(tuple(np.multiply(box, image.size * 2)))))


if __name__ == "__main__":
    {"A": bare_pass, "B": published_pipeline}[sys.argv[1]](sys.argv[2:])

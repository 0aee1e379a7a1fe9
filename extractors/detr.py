"""DETR: the teacher of the detector, and a second opinion on people at the thorough effort."""

import torch
from PIL import Image
from torchvision.ops import box_convert
from torchvision.transforms.functional import normalize, to_tensor

from emile.extractors.hub import DEVICE, load_pretrained
from emile.ontology.values import Box

NAME = "facebook/detr-resnet-50"
LONGEST_SIDE_PX = 512
LEAST_CONFIDENCE = 0.3


class Detr:
    def __init__(self) -> None:
        from transformers import DetrForObjectDetection

        self.model = load_pretrained(DetrForObjectDetection, NAME)

    @torch.no_grad()
    def detect(self, image: Image.Image) -> list[tuple[str, float, Box]]:
        """COCO's class name, the confidence and the box of each thing found."""
        scale = LONGEST_SIDE_PX / max(image.size)
        size = (max(round(image.width * scale), 32), max(round(image.height * scale), 32))
        pixels = normalize(to_tensor(image.resize(size)), (0.485, 0.456, 0.406), (0.229, 0.224, 0.225))
        output = self.model(pixels[None].to(DEVICE))
        scores, labels = output.logits[0].softmax(-1)[:, :-1].max(-1)
        corners = box_convert(output.pred_boxes[0], "cxcywh", "xyxy")
        return [
            (self.model.config.id2label[label], score, Box.clipped(*xyxy))
            for label, score, xyxy in zip(labels.tolist(), scores.tolist(), corners.tolist(), strict=True)
            if score >= LEAST_CONFIDENCE
        ]

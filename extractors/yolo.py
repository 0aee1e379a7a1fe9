"""Ultralytics, imported so that it neither calls home, installs packages, nor changes the user's settings."""

import os
from unittest import mock

import numpy as np
import torch  # first, or Ultralytics would hold it to one thread
from PIL import Image

from emile.ontology.folders import cache_folder

_QUIET = {
    "YOLO_OFFLINE": "true",
    "YOLO_AUTOINSTALL": "false",
    "YOLO_VERBOSE": "false",
    "ULTRALYTICS_SAFE_LOAD": "true",  # a .pt file may name Ultralytics' and PyTorch's layers, and no other code
}

# The patches end with the import: the environment is read then, and what Ultralytics replaces in others is put back.
with (
    mock.patch.dict(os.environ, _QUIET | {"YOLO_CONFIG_DIR": str(cache_folder("ultralytics"))}),
    mock.patch.object(Image, "open", Image.open),
    mock.patch.object(torch, "save", torch.save),
    np.printoptions(),
):
    import ultralytics
    from ultralytics.nn.modules import C3k2, Conv, Detect
    from ultralytics.utils.events import events
    from ultralytics.utils.loss import v8DetectionLoss
    from ultralytics.utils.metrics import box_iou
    from ultralytics.utils.nms import TorchNMS
    from ultralytics.utils.ops import xywh2xyxy

torch.set_printoptions(profile="default")
events.enabled = False  # in case the calling program imported Ultralytics first

__all__ = ["C3k2", "Conv", "Detect", "TorchNMS", "box_iou", "ultralytics", "v8DetectionLoss", "xywh2xyxy"]

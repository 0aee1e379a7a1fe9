"""Ultralytics, imported so that it neither calls home, installs packages, nor changes the user's settings."""

import os
from unittest import mock

import torch  # noqa: F401  (first, or Ultralytics would hold it to one thread)
from PIL import Image

from emile.ontology.folders import cache_folder

_QUIET = {"YOLO_OFFLINE": "true", "YOLO_AUTOINSTALL": "false", "YOLO_VERBOSE": "false"}

# Both patches end with the import: the environment is read then, and Pillow gets its own `open` back.
with (
    mock.patch.dict(os.environ, _QUIET | {"YOLO_CONFIG_DIR": str(cache_folder("ultralytics"))}),
    mock.patch.object(Image, "open", Image.open),
):
    import ultralytics
    from ultralytics.nn.modules import C3k2, Conv, Detect
    from ultralytics.utils.events import events
    from ultralytics.utils.loss import v8DetectionLoss

events.enabled = False  # in case the calling program imported Ultralytics first

__all__ = ["C3k2", "Conv", "Detect", "ultralytics", "v8DetectionLoss"]

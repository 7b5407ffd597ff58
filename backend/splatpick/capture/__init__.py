"""Photos, a video, a COLMAP model or transforms.json in; placed, undistorted views out."""

from .load import load_capture, read_views
from .sources import fingerprint

__all__ = ["fingerprint", "load_capture", "read_views"]

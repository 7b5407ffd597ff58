"""Photos, a video, a COLMAP model or transforms.json in; placed, undistorted views out."""

from .load import load_capture, read_views
from .sources import capture_files

__all__ = ["capture_files", "load_capture", "read_views"]

"""Photos, a video, a COLMAP model or transforms.json in; placed, undistorted views out."""

from .load import load_capture, read_views
from .sources import fingerprint, fingerprint_of

__all__ = ["fingerprint", "fingerprint_of", "load_capture", "read_views"]

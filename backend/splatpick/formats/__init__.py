"""Reads splat files. The writers are in `core`, as the add-on needs them too."""

from .read import check_header, is_splat_file, read_splats, splat_files

__all__ = ["check_header", "is_splat_file", "read_splats", "splat_files"]

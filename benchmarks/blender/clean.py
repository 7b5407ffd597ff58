"""A clean Blender with the add-on's zip installed."""

import importlib
import json
import os
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any


def run(extension: Path, measure: Callable[[Any], dict[str, Any]]) -> None:
    """Call `measure` with the add-on's module, and print its figures as one JSON line."""
    with os.fdopen(os.dup(1), "w") as output, tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as resources:
        os.dup2(sys.stderr.fileno(), 1)  # Blender prints too
        os.environ["BLENDER_USER_RESOURCES"] = resources  # read when bpy is imported
        import bpy

        install = bpy.ops.extensions.package_install_files
        install(filepath=str(extension.resolve()), repo="user_default", enable_on_install=True)
        bpy.ops.wm.read_homefile(use_empty=True)
        figures = measure(importlib.import_module("bl_ext.user_default.splatpick"))
        print(json.dumps({"blender": bpy.app.version_string} | figures), file=output)

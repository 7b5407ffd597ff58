# /// script
# requires-python = ">=3.13"
# ///
"""Pack the Blender extension: `uv run build.py` writes dist/splatpick-VERSION.zip."""

import argparse
import hashlib
import os
import subprocess
import tempfile
import tomllib
import zipfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent
PACKAGES = {"": ROOT / "addon", "core": ROOT / "backend" / "splatpick" / "core"}  # by their place in the zip


def version() -> str:
    engine = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["version"]
    addon = tomllib.loads((ROOT / "blender_manifest.toml").read_text("utf-8"))["version"]
    if engine != addon:
        raise SystemExit(f"pyproject.toml has version {engine} and blender_manifest.toml {addon}: make them agree.")
    return engine


def build_wheel(folder: Path) -> Path:
    uv = os.environ.get("UV", "uv")  # `uv run` sets it to its own path
    subprocess.run([uv, "build", "--quiet", "--wheel", "--out-dir", folder, ROOT], check=True)
    return next(folder.glob("*.whl"))


def pack(folder: Path) -> Path:
    path = folder / f"splatpick-{version()}.zip"
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        wheel = build_wheel(Path(scratch))
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
            for name in ("blender_manifest.toml", "LICENSE"):
                archive.write(ROOT / name, name)
            for place, package in PACKAGES.items():
                for module in sorted(package.rglob("*.py")):
                    archive.write(module, Path(place) / module.relative_to(package))
            # Not among the manifest's wheels, which Blender would install into its own Python.
            archive.write(wheel, f"wheels/{wheel.name}")
            archive.write(ROOT / "constraints.txt", "constraints.txt")
            archive.write(ROOT / ".python-version", "python-version.txt")
            # An installed engine keeps a copy of this, and so shows whether it is the one that the add-on wants.
            parts = wheel, ROOT / "constraints.txt", ROOT / ".python-version"
            archive.writestr("engine.sha256", hashlib.sha256(b"".join(map(Path.read_bytes, parts))).hexdigest())
    return path


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("-o", "--output", type=Path, default=ROOT / "dist", help="the folder for the zip")
    print(pack(parser.parse_args().output))

"""These tests run in Blender's Python, against the installed zip. ../conftest.py starts them."""

import importlib
import os
from pathlib import Path
from types import SimpleNamespace

import bpy
import pytest
from ball_scene import save_balls
from clicks import CLICK
from pictures import read_picture

MODULE = "bl_ext.user_default.splatpick"


def given(name):
    return pytest.fixture(scope="session", name=name)(lambda: Path(os.environ[f"TEST_{name.upper()}"]))


extension = given("extension")  # the zip
capture = given("capture")  # the sample's photos
built = given("built")  # a finished scene of them, to be left as it is
truth = given("truth")  # its true masks and boxes
unbuilt = given("unbuilt")  # a folder to build them into


@pytest.fixture(scope="session")
def addon(extension):
    bpy.ops.extensions.package_install_files(filepath=str(extension), repo="user_default", enable_on_install=True)
    assert MODULE in bpy.context.preferences.addons
    return importlib.import_module(MODULE)


@pytest.fixture(autouse=True)
def empty_file(addon):
    bpy.ops.wm.read_homefile(use_empty=True)


@pytest.fixture
def balls(addon, tmp_path):
    """The scene of ball_scene.py, saved in tmp_path / "balls"."""
    return save_balls(addon.core, tmp_path / "balls")


@pytest.fixture
def rest(balls, tmp_path):
    """That scene's point cloud, once it is opened."""
    assert bpy.ops.splatpick.open(directory=str(tmp_path / "balls")) == {"FINISHED"}
    return bpy.context.active_object


@pytest.fixture
def render(tmp_path):
    """Render to an (H, W, 4) sRGB array from 0 to 1. Given objects, it shows only those."""

    def run(name, only=None, samples=32, engine="CYCLES", width=240):
        scene = bpy.context.scene
        scene.render.engine = engine
        scene.render.resolution_percentage = min(100, 100 * width // scene.render.resolution_x)
        scene.render.film_transparent = True
        scene.render.dither_intensity = 0
        scene.render.filepath = str(tmp_path / f"{name}.png")
        scene.cycles.samples = scene.eevee.taa_render_samples = samples
        scene.cycles.use_denoising = scene.cycles.use_adaptive_sampling = False
        scene.view_settings.view_transform = "Standard"
        for target in scene.objects:
            target.hide_render = only is not None and target not in only
        bpy.ops.render.render(write_still=True)
        return read_picture(scene.render.filepath)

    return run


@pytest.fixture
def sidebar(addon):
    """Draw the panels into a real layout, a menu's, and return what they show by label."""

    def flatten(items):
        for item in items:
            yield from flatten(item["items"]) if "items" in item else [item]

    def draw(*panels):
        manager = bpy.context.window_manager
        menu = manager.popmenu_begin__internal("Sidebar")  # never ended, which would need a window to show it in
        [area] = (area for area in bpy.context.screen.areas if area.type == "VIEW_3D")
        [region] = (region for region in area.regions if region.type == "UI")
        with bpy.context.temp_override(area=area, region=region):  # a list crashes without one
            for panel in panels or addon.panels.CLASSES:
                panel.draw(SimpleNamespace(layout=menu.layout), bpy.context)
        return {item["draw_string"]: item for item in flatten(menu.layout.introspect())}

    return draw


@pytest.fixture
def click():
    """Start an operator as a click does, and return it for `clicks.tick`."""
    registered = []

    def start(operator, **properties):
        started = []

        class Clicked(operator.__base__):
            bl_idname = "test.clicked"
            bl_label = "Clicked"
            __annotations__ = operator.__annotations__
            ended = False

            def execute(self, context):
                started.append(self)
                return self.invoke(context, CLICK)

            def cancel(self, context):
                if not self.ended:  # Blender has not seen it end
                    super().cancel(context)

        for name in {"start", "finish", "steps", "conclude", "has_input"} & vars(operator).keys():
            setattr(Clicked, name, vars(operator)[name])
        bpy.utils.register_class(Clicked)
        registered.append(Clicked)
        assert bpy.ops.test.clicked(**properties) == {"RUNNING_MODAL"}
        return started[0]

    yield start
    bpy.ops.wm.read_homefile(use_empty=True)
    for operator in registered:
        bpy.utils.unregister_class(operator)

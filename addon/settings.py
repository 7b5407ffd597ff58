"""The add-on's Blender properties: preferences, and the sidebar's fields, which are saved in the .blend."""

from typing import Any

import bpy
from bpy.props import BoolProperty, EnumProperty, FloatProperty, PointerProperty, StringProperty

from . import display, waiting

PACKAGE = str(__package__)
AUTOMATIC = "auto"
PRESETS = [
    (AUTOMATIC, "Automatic", "Standard on a CPU, Full on a GPU"),
    ("draft", "Draft", "A quick first look"),
    ("standard", "Standard", "Good quality in minutes on a CPU"),
    ("full", "Full", "The best quality, meant for a GPU"),
    ("paper", "Paper", "The published recipe, which is very slow"),
]


def capture_property() -> Any:
    return StringProperty(
        name="Capture",
        description="A folder of photos, a video, a folder with a COLMAP model or transforms.json, or a splat file",
        subtype="FILE_PATH",
        options={"PATH_SUPPORTS_BLEND_RELATIVE"},
    )


def directory_property(*options: Any) -> Any:
    return StringProperty(
        name="Scene Folder",
        description="Where the built scene is kept. If empty, a build makes a folder beside the capture",
        subtype="DIR_PATH",
        options={"PATH_SUPPORTS_BLEND_RELATIVE", *options},
    )


def preset_property() -> Any:
    return EnumProperty(name="Preset", description="How much time to spend on quality", items=PRESETS, options=set())


def text_property(**options: Any) -> Any:
    description = "What to look for, such as “green apple”. Commas separate several things"
    return StringProperty(name="Text", description=description, **options)


def copy_property() -> Any:
    return BoolProperty(name="Copy", description="Leave the splats in the scene too", options=set())


def _typed(fields: "Settings", context: bpy.types.Context) -> None:
    if fields.text.strip() and context.region and context.region.type == "UI":  # not when a script sets it
        waiting.call_soon(context, "search", text=fields.text)


class Settings(bpy.types.PropertyGroup):
    capture: capture_property()
    directory: directory_property()
    preset: preset_property()
    text: text_property(update=_typed)
    as_copy: copy_property()
    density: FloatProperty(
        name="Viewport Density",
        description="The share of the splats that viewports draw. Renders use them all",
        subtype="PERCENTAGE",
        min=1,
        max=100,
        default=100,
        precision=0,
        options=set(),
        get=lambda self: 100 * display.density(),
        set=lambda self, value: display.set_density(self.id_data, value / 100),
    )
    build: StringProperty(description="The UUID of the build that was opened last", options={"HIDDEN"})


CLASSES = (Settings,)


def of(scene: bpy.types.Scene) -> Settings:
    return scene.splatpick  # type: ignore[attr-defined]


def preferences() -> Any:
    return bpy.context.preferences.addons[PACKAGE].preferences


def attach() -> None:
    bpy.types.Scene.splatpick = PointerProperty(type=Settings)  # type: ignore[attr-defined]


def detach() -> None:
    del bpy.types.Scene.splatpick  # type: ignore[attr-defined]

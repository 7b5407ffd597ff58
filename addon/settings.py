"""The add-on's Blender properties: preferences, and the sidebar's fields, which are saved in the .blend."""

from typing import Any, cast

import bpy
from bpy.props import EnumProperty, PointerProperty, StringProperty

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
        description="A folder of photos, a video, or a folder with a COLMAP model or transforms.json",
        subtype="FILE_PATH",
        options={"PATH_SUPPORTS_BLEND_RELATIVE"},
    )


def directory_property() -> Any:
    return StringProperty(
        name="Scene Folder",
        description="Where the built scene is kept. If empty, a build makes a folder beside the capture",
        subtype="DIR_PATH",
        options={"PATH_SUPPORTS_BLEND_RELATIVE"},
    )


def preset_property() -> Any:
    return EnumProperty(name="Preset", description="How much time to spend on quality", items=PRESETS, options=set())


def text_property() -> Any:
    return StringProperty(name="Text", description="What to look for, such as “green apple”")


class Preferences(bpy.types.AddonPreferences):
    bl_idname = PACKAGE

    engine: StringProperty(
        name="Engine",
        description="The splatpick executable. If empty, it is looked for on the PATH. SPLATPICK_ENGINE overrides this",
        subtype="FILE_PATH",
    )

    def draw(self, context: bpy.types.Context) -> None:
        self.layout.prop(self, "engine")


class Settings(bpy.types.PropertyGroup):
    capture: capture_property()
    directory: directory_property()
    preset: preset_property()
    text: text_property()
    build: StringProperty(description="The UUID of the build that was opened last", options={"HIDDEN"})


CLASSES = (Preferences, Settings)


def of(scene: bpy.types.Scene) -> Settings:
    return scene.splatpick  # type: ignore[attr-defined]


def preferences() -> Preferences:
    return cast(Preferences, bpy.context.preferences.addons[PACKAGE].preferences)


def attach() -> None:
    bpy.types.Scene.splatpick = PointerProperty(type=Settings)  # type: ignore[attr-defined]


def detach() -> None:
    del bpy.types.Scene.splatpick  # type: ignore[attr-defined]

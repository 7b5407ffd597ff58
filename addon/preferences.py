"""The add-on's page in Blender's preferences."""

from bpy.props import EnumProperty, StringProperty
from bpy.types import AddonPreferences, Context

from . import device, engine, settings, waiting, widgets

TORCH = [
    (settings.AUTOMATIC, "Automatic", "For an NVIDIA GPU if its driver is installed"),
    ("nvidia", "NVIDIA GPU", "The large download, which uses an NVIDIA GPU where there is one"),
    ("cpu", "No NVIDIA GPU", "The small download, for the CPU or Apple silicon"),
]


class Preferences(AddonPreferences):
    bl_idname = settings.PACKAGE

    engine: StringProperty(
        name="Own Engine",
        description="A splatpick executable to use instead of installing one. SPLATPICK_ENGINE overrides this",
        subtype="FILE_PATH",
    )
    torch: EnumProperty(name="Install For", description="Which build of PyTorch to install", items=TORCH)

    def draw(self, context: Context) -> None:
        layout = self.layout
        status = layout.box()
        if widgets.installer(status, context):
            device.draw(status, context)
            if not engine.chosen():
                status.operator("splatpick.install", text="Install Engine Again", icon="FILE_REFRESH")
        for failure in waiting.failures:
            widgets.paragraph(status, context, failure, "ERROR")
        form = layout.column()
        form.use_property_split = True
        form.prop(self, "torch")
        form.prop(self, "engine")


CLASSES = (Preferences,)

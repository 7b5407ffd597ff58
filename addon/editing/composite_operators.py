"""The operators that ready a shot for compositing, which only translate between Blender and `api`."""

from pathlib import Path
from typing import Any

import bpy
from bpy.props import BoolProperty, StringProperty
from bpy.types import Context, Object, Operator

from .. import api as scenes
from .. import settings
from ..core import errors
from ..flows import Steps
from ..waiting import Action
from . import api, bases, compositing, filming, proxies


def _mind_the_chain(operator: Operator, context: Context) -> None:
    if not compositing.connected(context.scene):
        text = f"Your compositor nodes are as they were: connect “{compositing.RESULT}” where you want it"
        operator.report({"WARNING"}, text)


class SPLATPICK_OT_set_up_compositing(Action):
    """Give each extracted object a Cryptomatte and a grading node in the compositor"""

    bl_idname = "splatpick.set_up_compositing"
    bl_label = "Set Up Compositing"
    bl_options = {"UNDO"}

    def act(self, context: Context) -> None:
        self.report({"INFO"}, f"Objects with mattes: {len(api.set_up_compositing(context))}")
        _mind_the_chain(self, context)


class SPLATPICK_OT_holdout(Action):
    """Make the selected objects cut a hole in the render, or stop them from doing so"""

    bl_idname = "splatpick.holdout"
    bl_label = "Holdout"
    bl_options = {"UNDO"}
    poll = classmethod(bases.needs_splats)

    def act(self, context: Context) -> None:
        targets = bases.selected_splats(context)
        api.set_holdout(context, targets, not all(target.is_holdout for target in targets))


class SPLATPICK_OT_proxy(bases.Stepped):
    """Make a mesh with baked colours that stands in for the splats of the active object, or of the ground"""

    bl_idname = "splatpick.proxy"
    bl_label = "Proxy Mesh"

    ground: BoolProperty(name="Ground", description="Of the ground, not the active object", options={"SKIP_SAVE"})
    sheet: BoolProperty(name="Sheet", description="An open surface as seen from above, as suits a table or a lawn")
    role: bases.choice("Role", proxies.ROLES)
    collider: BoolProperty(name="Collider", description="Rigid bodies land on it", default=True)

    def steps(self, context: Context) -> Steps[Object]:
        active = context.view_layer.objects.active
        if not (self.ground or (active and compositing.is_piece(active))):
            raise errors.InputError("Select an extracted object.")
        proxy = yield from proxies.meshing(
            context, None if self.ground else active, self.role, self.collider, self.sheet
        )
        _mind_the_chain(self, bpy.context)
        return proxy

    def conclude(self, context: Context, result: Object) -> str:
        return f"Made {result.name}"


class SPLATPICK_OT_set_role(Action):
    """Choose what this proxy does in a render"""

    bl_idname = "splatpick.set_role"
    bl_label = "Role"
    bl_options = {"UNDO"}

    role: bases.choice("Role", proxies.ROLES)

    @classmethod
    def poll(cls, context: Context) -> bool:
        cls.poll_message_set("Select a proxy mesh")
        return bool((active := context.view_layer.objects.active) and active.get(proxies.ROLE))

    def act(self, context: Context) -> None:
        api.set_role(context, context.view_layer.objects.active, self.role)
        _mind_the_chain(self, context)


def _video_property() -> Any:
    options: Any = {"PATH_SUPPORTS_BLEND_RELATIVE"}
    description = "The video that the scene was built from"
    return StringProperty(name="Video", description=description, subtype="FILE_PATH", options=options)


def _path(text: str) -> Path | None:
    return scenes.resolve(text) if text else None


class SPLATPICK_OT_mattes(bases.Stepped):
    """Write a sequence of anti-aliased mattes for what the search text matches"""

    bl_idname = "splatpick.mattes"
    bl_label = "Write Mattes"
    bl_options = set()

    text: settings.text_property()
    directory: StringProperty(
        name="Folder",
        description="Each text gets a folder of mattes in here",
        subtype="DIR_PATH",
        options={"PATH_SUPPORTS_BLEND_RELATIVE"},
    )
    source: bases.choice("For", filming.SOURCES)
    video: _video_property()

    def steps(self, context: Context) -> Steps[Path]:
        if not (folder := _path(self.directory)):
            raise errors.InputError("Choose a folder for the mattes.")
        for text in scenes.split_texts(self.text):
            yield from filming.matting(bpy.context, text, folder, self.source, _path(self.video))
        return folder

    def conclude(self, context: Context, result: Path) -> str:
        return f"Wrote mattes into {result}"


class SPLATPICK_OT_video_camera(bases.Stepped):
    """Add an animated camera that matches the video that the scene was built from, and render through it"""

    bl_idname = "splatpick.video_camera"
    bl_label = "Camera from Video"

    video: _video_property()

    def steps(self, context: Context) -> Steps[Object]:
        return filming.tracking(context, scenes.resolve(self.video))

    def conclude(self, context: Context, result: Object) -> str:
        return f"Added the camera {result.name}"


CLASSES = (
    *(SPLATPICK_OT_set_up_compositing, SPLATPICK_OT_holdout, SPLATPICK_OT_proxy, SPLATPICK_OT_set_role),
    *(SPLATPICK_OT_mattes, SPLATPICK_OT_video_camera),
)

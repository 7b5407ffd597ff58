"""The operators that change splats, which only translate between Blender and `api`."""

from collections.abc import Callable
from typing import Any

from bpy.props import BoolProperty, EnumProperty, FloatProperty, FloatVectorProperty, StringProperty
from bpy.types import Context, Event, Object, Operator

from .. import api as scenes
from .. import links
from ..core import errors
from ..flows import Steps
from ..waiting import Action, Status
from . import api, baking, bases, colouring, compositing, filling, selecting


class SPLATPICK_OT_remove(bases.Stepped):
    """Delete the selected objects, fill the surface that they stood on, and take out their shadows"""

    bl_idname = "splatpick.remove"
    bl_label = "Remove"

    @classmethod
    def poll(cls, context: Context) -> bool:
        return bases.needs_pieces(cls, context) and super().poll(context)

    def steps(self, context: Context) -> Steps[int]:
        return filling.removing(context, bases.pieces(context))

    def conclude(self, context: Context, result: int) -> str:
        return f"Removed. Surfaces filled: {result}"


class SPLATPICK_OT_fill(bases.Stepped):
    """Fill the surface that the selected objects stood on or, with none selected, beneath all that were deleted"""

    bl_idname = "splatpick.fill"
    bl_label = "Fill Beneath"

    cap: BoolProperty(name="Cap Base", description="Also close each object's base, which no photo saw", default=True)

    def steps(self, context: Context) -> Steps[int]:
        return filling.filling(context, scenes.selected_pieces(context), self.cap)

    def conclude(self, context: Context, result: int) -> str:
        return f"Surfaces filled: {result}"


class SPLATPICK_OT_cancel_edit(Operator):
    """Stop the engine's work. Nothing in this file has been changed yet"""

    bl_idname = "splatpick.cancel_edit"
    bl_label = "Cancel"

    def execute(self, context: Context) -> Status:
        for job in bases.running():
            job.cancel()
        return {"FINISHED"}


class OnEach(Action):
    """Changes several objects. Once one has changed, a failure is only a warning, or the undo step would be lost."""

    bl_options = {"REGISTER", "UNDO"}
    poll = classmethod(bases.needs_pieces)

    def each(self, targets: list[Object], change: Callable[[Object], Any]) -> list[Any]:
        done: list[Any] = []
        failures = []
        for target in targets:
            try:
                done.append(change(target))
            except errors.InputError as error:
                failures.append(error)
        if failures and not done:
            raise failures[0]
        for failure in failures:
            self.report({"WARNING"}, str(failure))
        return done


def _distance(name: str, default: float) -> Any:
    description = "As a share of the object's size"
    return FloatProperty(name=name, description=description, subtype="FACTOR", default=default, min=0.005, max=0.5)


class SPLATPICK_OT_grow(OnEach):
    """Take in the splats that touched the selected objects"""

    bl_idname = "splatpick.grow"
    bl_label = "Grow"

    reach: _distance("Reach", selecting.REACH)

    def act(self, context: Context) -> None:
        counts = self.each(bases.pieces(context), lambda piece: api.grow(context, piece, self.reach))
        self.report({"INFO"}, f"Splats taken in: {sum(counts):,}")


class SPLATPICK_OT_shrink(OnEach):
    """Give back the splats along the selected objects' borders with their neighbours"""

    bl_idname = "splatpick.shrink"
    bl_label = "Shrink"

    reach: _distance("Reach", selecting.REACH)

    def act(self, context: Context) -> None:
        counts = self.each(bases.pieces(context), lambda piece: api.shrink(context, piece, self.reach))
        self.report({"INFO"}, f"Splats given back: {sum(counts):,}")


class SPLATPICK_OT_drop_floaters(OnEach):
    """Give back the small groups of splats that lie apart from the selected objects"""

    bl_idname = "splatpick.drop_floaters"
    bl_label = "Drop Floaters"

    gap: _distance("Gap", selecting.GAP)

    def act(self, context: Context) -> None:
        counts = self.each(bases.pieces(context), lambda piece: api.drop_floaters(context, piece, self.gap))
        self.report({"INFO"}, f"Splats given back: {sum(counts):,}")


class SPLATPICK_OT_merge(OnEach):
    """Make the selected objects parts of the active one"""

    bl_idname = "splatpick.merge"
    bl_label = "Merge"

    def act(self, context: Context) -> None:
        pieces, active = bases.pieces(context), context.view_layer.objects.active
        merged = api.merge(context, active if active in pieces else pieces[0], pieces)
        self.report({"INFO"}, f"Merged into {merged.name}. Save Corrections to let searches know")


class OnPoints(Action):
    bl_options = {"UNDO"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        cls.poll_message_set("Select points of a Splatpick object in Edit Mode")
        return bool(links.of(active := context.view_layer.objects.active) and links.holds_splats(active))


_choices: list[tuple[str, str, str]] = []  # Blender does not keep the texts of an enum alive


def _other_pieces(_: Any, context: Context | None) -> list[tuple[str, str, str]]:
    active = context and context.view_layer.objects.active
    members = links.splat_objects(context.scene, active.get(links.BUILD)) if active else []
    _choices[:] = [(each.name, each.name, "") for each in members if each != active and compositing.is_piece(each)]
    return _choices


class SPLATPICK_OT_add_points(OnPoints):
    """Move the selected points into an extracted object"""

    bl_idname = "splatpick.add_points"
    bl_label = "Move Into"

    target: EnumProperty(name="Object", items=_other_pieces)

    def act(self, context: Context) -> None:
        piece: Object | None = context.scene.objects.get(self.target)
        if not piece:
            raise errors.InputError("Extract the object that the points belong to first.")
        count = api.add_points(context, context.view_layer.objects.active, piece)
        self.report({"INFO"}, f"Splats moved into {piece.name}: {count:,}")


class SPLATPICK_OT_remove_points(OnPoints):
    """Give the selected points of this extracted object back to the scene"""

    bl_idname = "splatpick.remove_points"
    bl_label = "Move Out"

    def act(self, context: Context) -> None:
        self.report({"INFO"}, f"Splats given back: {api.remove_points(context, context.view_layer.objects.active):,}")


class SPLATPICK_OT_save_corrections(Action):
    """Store the objects' corrected splats and their names in the scene folder, for all later searches and masks"""

    bl_idname = "splatpick.save_corrections"
    bl_label = "Save Corrections"

    def act(self, context: Context) -> None:
        saved = api.save_corrections(context)
        self.report({"INFO"}, f"Saved corrections. Splats: {len(saved.splats):,}, names: {len(saved.names)}")


class SPLATPICK_OT_recolour(OnEach):
    """Change the selected objects' colours with a modifier, which can be adjusted, animated or removed at any time"""

    bl_idname = "splatpick.recolour"
    bl_label = "Recolour"
    bl_options = {"UNDO"}
    poll = classmethod(bases.needs_splats)

    hue: FloatProperty(name="Hue", subtype="ANGLE", options={"SKIP_SAVE"})
    saturation: FloatProperty(name="Saturation", default=1, min=0, options={"SKIP_SAVE"})
    exposure: FloatProperty(name="Exposure", options={"SKIP_SAVE"})
    tint: FloatVectorProperty(name="Tint", subtype="COLOR", default=(1, 1, 1), min=0, options={"SKIP_SAVE"})

    def act(self, context: Context) -> None:
        changes = {field: getattr(self, field) for field in colouring.INPUTS if self.properties.is_property_set(field)}
        self.each(bases.selected_splats(context), lambda target: api.recolour(target, **changes))


class SPLATPICK_OT_reset_colour(OnEach):
    """Give the selected objects their captured colours again"""

    bl_idname = "splatpick.reset_colour"
    bl_label = "Reset Colour"
    poll = classmethod(bases.needs_splats)

    def act(self, context: Context) -> None:
        self.each(bases.selected_splats(context), api.reset_colour)


class SPLATPICK_OT_bake_transform(OnEach):
    """Move the selected objects' transforms into their splats. Blender's own Apply leaves their shapes behind"""

    bl_idname = "splatpick.bake_transform"
    bl_label = "Bake Transform"
    poll = classmethod(bases.needs_splats)

    location: BoolProperty(name="Location", description="Bake the location too, which moves the origin", default=True)

    def act(self, context: Context) -> None:
        self.each(bases.selected_splats(context), lambda target: api.bake_transform(context, target, self.location))


class SPLATPICK_OT_export(Action):
    """Write splats to a PLY or SPZ file, with their transforms and colour changes"""

    bl_idname = "splatpick.export"
    bl_label = "Export Splats"

    filepath: StringProperty(subtype="FILE_PATH")
    check_existing: BoolProperty(default=True, options={"HIDDEN"})
    filter_glob: StringProperty(default="*.ply;*.spz", options={"HIDDEN"})
    format: EnumProperty(
        name="Format",
        items=[(".ply", "PLY", "Exact, and read by every program"), (".spz", "SPZ", "Rounded, and far smaller")],
    )
    agreed: StringProperty(description="The format when the name last fitted it", options={"HIDDEN"})
    selected: BoolProperty(name="Selection Only", description="Rather than all the splats that a render shows")
    axes: bases.choice("Axes", baking.AXES)
    fitted: BoolProperty(
        name="For Blender", description="Keep the changes that suit the splats to Blender's way of drawing them"
    )

    def invoke(self, context: Context, event: Event) -> Status:
        self.agreed = self.format
        self.filepath = self.filepath or f"splats{self.format}"
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def check(self, context: Context) -> bool:
        """Keeps the name and the format in step, whichever was changed."""
        path, before = scenes.resolve(self.filepath), (self.filepath, self.format)
        known = path.suffix.lower() in (".ply", ".spz")
        if known and self.format == self.agreed:
            self.format = path.suffix.lower()
        elif not path.is_dir():
            self.filepath = f"{path.with_suffix('') if known else path}{self.format}"
        self.agreed = self.format
        return before != (self.filepath, self.format)

    def act(self, context: Context) -> None:
        path, chosen = scenes.resolve(self.filepath), bases.selected_splats(context) if self.selected else None
        self.report({"INFO"}, f"Wrote {api.export(context, path, chosen, self.axes, self.fitted):,} splats to {path}")


CLASSES = (
    *(SPLATPICK_OT_remove, SPLATPICK_OT_fill, SPLATPICK_OT_cancel_edit),
    *(SPLATPICK_OT_grow, SPLATPICK_OT_shrink, SPLATPICK_OT_drop_floaters, SPLATPICK_OT_merge),
    *(SPLATPICK_OT_add_points, SPLATPICK_OT_remove_points, SPLATPICK_OT_save_corrections),
    *(SPLATPICK_OT_recolour, SPLATPICK_OT_reset_colour, SPLATPICK_OT_bake_transform, SPLATPICK_OT_export),
)

"""Searching, browsing and extracting."""

from bpy.props import BoolProperty, IntProperty
from bpy.types import Context, Object, Operator, OperatorProperties

from .. import api, browsing, results, selection, settings
from ..core import answers
from ..waiting import Action, EngineOperator, Status
from ..work import Work


class Searching(EngineOperator):
    text: settings.text_property()

    def start(self, context: Context) -> Work:
        texts = api.split_texts(self.text)
        self._link = api.current_link(context)  # the user may pick another scene's object before the answer comes
        self._searches = [api.start_find(context, text) for text in texts]
        return self._searches[-1]  # the engine answers in order

    def answers(self) -> list[answers.Answer]:
        found = [search.result(answers.Answer) for search in self._searches]
        results.keep(self._link, *found)
        for answer in found:
            if not answer.matches:
                self.report({"WARNING"}, f"Nothing matches “{answer.text}”")
        return found


class SPLATPICK_OT_search(Searching):
    """List the objects that match the text, best first"""

    bl_idname = "splatpick.search"
    bl_label = "Search"

    def finish(self, context: Context, job: Work) -> Status:
        self.answers()
        return {"FINISHED"}


class SPLATPICK_OT_extract(Searching):
    """Make each match of the text an object of its own"""

    bl_idname = "splatpick.extract"
    bl_label = "Extract"
    bl_options = {"UNDO"}

    copy: settings.copy_property()

    def finish(self, context: Context, job: Work) -> Status:
        pieces, problems = api.extract_answers(context, self._link, self.answers(), self.copy)
        if pieces:
            _announce(self, context, pieces)
        for problem in problems:
            self.report({"WARNING"}, problem)
        return {"FINISHED"} if pieces else {"CANCELLED"}


class SPLATPICK_OT_extract_one(Action):
    """Make the highlighted object alone an object of its own"""

    bl_idname = "splatpick.extract_one"
    bl_label = "Extract This"
    bl_options = {"UNDO", "INTERNAL"}

    object_id: IntProperty(name="Object", min=0)
    text: settings.text_property()
    copy: settings.copy_property()

    def act(self, context: Context) -> None:
        link = api.current_link(context)
        name = self.text.strip() or results.name(link, self.object_id)
        _announce(self, context, api.extract_objects(context, link, [self.object_id], name, self.copy))


class SPLATPICK_OT_browse(Action):
    """List all the objects of the scene"""

    bl_idname = "splatpick.browse"
    bl_label = "Browse"

    def act(self, context: Context) -> None:
        browsing.browse(context)


class SPLATPICK_OT_step(Action):
    bl_idname = "splatpick.step"
    bl_label = "Step to Whole or Part"

    up: BoolProperty(name="Up", description="Go to the whole rather than to a part", default=True)

    @classmethod
    def description(cls, context: Context, properties: OperatorProperties) -> str:
        return "Go to the whole that this is part of" if properties.up else "Go to a part of this"

    def act(self, context: Context) -> None:
        if browsing.step(context, self.up) is None:
            self.report({"INFO"}, "This is part of nothing else" if self.up else "This has no parts")


class SPLATPICK_OT_frame(Action):
    """Fill the viewport with the highlighted object"""

    bl_idname = "splatpick.frame"
    bl_label = "Frame"

    def act(self, context: Context) -> None:
        browsing.frame(context)


def _announce(operator: Operator, context: Context, pieces: list[Object]) -> None:
    operator.report({"INFO"}, f"Extracted {', '.join(piece.name for piece in pieces)}")
    if operator.options.is_invoke:
        selection.reveal(context)


CLASSES = (
    SPLATPICK_OT_search,
    SPLATPICK_OT_extract,
    SPLATPICK_OT_extract_one,
    SPLATPICK_OT_browse,
    SPLATPICK_OT_step,
    SPLATPICK_OT_frame,
)

"""Mattes for footage, and the camera that filmed a video."""

from pathlib import Path
from typing import Any

import bpy
import numpy as np
from bpy.types import Context, Object, Scene
from bpy_extras import anim_utils
from mathutils import Matrix

from .. import api, clouds, extraction, links, photos, placing
from ..core import answers, arrays, cameras, edits, errors, messages, stacking
from ..flows import Steps
from . import baking
from .holdings import Holdings
from .steps import ask, leave_edit_mode

SOURCES = {
    "PHOTOS": ("Photos", "One for each of the original photos, in its own pixels"),
    "VIDEO": ("Video", "One for each frame of the video that the scene was built from"),
    "CAMERA": ("Scene Camera", "One for each frame of this Blender scene, with the splats as they are edited"),
}
AFAR = 300  # an orthographic view's widths, from which a perspective one looks the same
SINGLE_FOCAL = ("SIMPLE_", "RADIAL")  # the beginnings of the lens models that have one focal length
POLYNOMIAL = {"SIMPLE_RADIAL": 1, "RADIAL": 2, "OPENCV": 2, "FULL_OPENCV": 2}  # how many terms Blender shares


def matting(context: Context, text: str, folder: Path, source: str = "PHOTOS", video: Path | None = None) -> Steps[int]:
    """Write a text's anti-aliased mattes into `folder`/TEXT. Returns how many objects they show."""
    if source not in SOURCES:
        raise errors.InputError(f"Mattes cannot follow {source!r}: choose one of {', '.join(SOURCES)}.")
    path = _video(video) if source == "VIDEO" else None
    link, search = api.current_link(context), api.start_find(context, text)
    yield search
    answer = search.result(answers.Answer)
    if not answer.matches:
        raise errors.InputError(f"No match for “{answer.text}”.")
    leave_edit_mode()
    held = Holdings.of(bpy.context, link)
    wanted = held.built.tree.members(answer.object_ids)
    given = _shot(bpy.context, link, wanted) if source == "CAMERA" else edits.Selection(wanted[held.object_ids])
    output = str(folder.resolve())
    yield from ask(messages.Matte, link, given, text=answer.text, output=output, shot=source == "CAMERA", video=path)
    return len(answer.matches)


def tracking(context: Context, video: Path) -> Steps[Object]:
    """Add a camera that follows the scene's video frame by frame, and set the Blender scene up to render through it."""
    link, path = api.current_link(context), _video(video)
    [footage] = yield from ask(messages.Track, link, None, edits.Footage, video=path)
    leave_edit_mode()
    context, views = bpy.context, footage.views
    held, scene = Holdings.of(context, link), context.scene
    camera = bpy.data.objects.new(video.stem, _camera(views[0], path))
    held.rest.users_collection[0].objects.link(camera)
    # As its child, the camera stays with the splats when they are moved or given their real size.
    camera.parent, camera.matrix_parent_inverse = held.rest, held.rest.matrix_world.inverted()
    to_world = placing.to_world(held.rest, held.built)
    _animate(camera, [Matrix(photos.pose(view.camera, to_world).tolist()) for view in views])
    photos.use(scene, camera)
    rate = (len(views) - 1) / (views[-1].time - views[0].time)
    scene.render.fps = max(1, round(rate))
    scene.render.fps_base = scene.render.fps / rate
    scene.frame_start, scene.frame_end = 1, len(views)
    scene.frame_set(1)
    return camera


def _video(video: Path | None) -> str:
    if not (video and video.is_file()):
        raise errors.InputError("Choose the video that the scene was built from.")
    return str(video.resolve())


def _camera(view: cameras.View, video: str) -> bpy.types.Camera:
    """With the original lens, whose distortion Blender takes out of the background."""
    lens = view.lens
    params = lens.params[:1] + lens.params if lens.model.startswith(SINGLE_FOCAL) else lens.params
    fx, fy, cx, cy = params[:4]
    data = photos.new_camera(Path(video).stem, cameras.Camera(lens.width, lens.height, fx, fy, cx, cy, ()))
    clip = bpy.data.movieclips.load(video)
    optics: Any = clip.tracking.camera
    optics.focal_length_pixels, optics.principal_point_pixels = fx, (cx, lens.height - cy)
    optics.k1, optics.k2 = (*params[4 : 4 + POLYNOMIAL.get(lens.model, 0)], 0, 0)[:2]
    background = data.background_images.new()
    background.source, background.clip, background.alpha = "MOVIE_CLIP", clip, 1
    background.clip_user.use_render_undistorted = data.show_background_images = True
    return data


def _animate(camera: Object, poses: list[Matrix]) -> None:
    camera.rotation_mode, rows, turn = "QUATERNION", [], poses[0].to_quaternion()
    for pose in poses:
        previous, turn = turn, pose.to_quaternion()
        turn.make_compatible(previous)
        rows.append([*pose.translation[:], *turn[:]])
    camera.keyframe_insert("location", frame=1)
    camera.keyframe_insert("rotation_quaternion", frame=1)
    animation = camera.animation_data
    for curve in anim_utils.action_get_channelbag_for_slot(animation.action, animation.action_slot).fcurves:
        values = np.array(rows)[:, curve.array_index + (0 if curve.data_path == "location" else 3)]
        curve.keyframe_points.add(len(poses) - 1)
        curve.keyframe_points.foreach_set("co", np.column_stack([np.arange(len(poses)) + 1, values]).ravel().tolist())
        curve.update()


def _shot(context: Context, link: links.Link, wanted: arrays.Bools) -> edits.Shot:
    """Every frame's camera, and where each splat object is then."""
    scene, depsgraph = context.scene, context.evaluated_depsgraph_get()
    numbers, now = range(scene.frame_start, scene.frame_end + 1, scene.frame_step), scene.frame_current
    frames, places = [], []
    try:
        for number in numbers:
            scene.frame_set(number)
            frames.append(_frame(scene, depsgraph, number))
            places.append({target: np.array(target.matrix_world) for target in baking.rendered(context)})
    finally:
        scene.frame_set(now)
    if not (targets := list(dict.fromkeys(target for shown in places for target in shown))):
        raise errors.InputError("All the splats are hidden from renders.")
    ours = links.splat_objects(scene, link.build)
    parts = [clouds.drawn(clouds.of(target), 1) for target in targets]
    chosen = [
        extraction.per_point(target, wanted) if target in ours else np.zeros(len(part), bool)
        for target, part in zip(targets, parts)
    ]
    matrices = np.array([[shown.get(target, np.zeros((4, 4))) for target in targets] for shown in places], float)
    return edits.Shot(stacking.joined(parts), np.cumsum([*map(len, parts)]), np.concatenate(chosen), frames, matrices)


def _frame(scene: Scene, depsgraph: bpy.types.Depsgraph, number: int) -> edits.Frame:
    if not (scene.camera and scene.camera.type == "CAMERA" and scene.camera.data.type in ("PERSP", "ORTHO")):
        raise errors.InputError("The scene needs a perspective or an orthographic camera.")
    render, camera = scene.render, scene.camera.evaluated_get(depsgraph)
    width, height = (side * render.resolution_percentage // 100 for side in (render.resolution_x, render.resolution_y))
    aspect = {"scale_x": render.pixel_aspect_x, "scale_y": render.pixel_aspect_y}
    (sx, _, px, ox), (_, sy, py, oy) = np.array(camera.calc_matrix_camera(depsgraph, x=width, y=height, **aspect))[:2]
    pose, back = photos.FLIP @ np.linalg.inv(np.array(camera.matrix_world.normalized())), 0.0
    if camera.data.type == "ORTHO":
        back = AFAR * camera.data.ortho_scale
        pose[2, 3], sx, sy, px, py = pose[2, 3] + back, sx * back, sy * back, -ox, -oy
    optics = sx * width / 2, sy * height / 2, (1 - px) * width / 2, (1 + py) * height / 2
    view = cameras.Camera(width, height, *optics, tuple(pose[:3].ravel().tolist()))
    return edits.Frame(number, view, back + camera.data.clip_start, back + camera.data.clip_end)

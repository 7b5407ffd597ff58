"""Large inputs, made from a built scene."""

import json
import uuid
from dataclasses import replace
from pathlib import Path

import numpy as np
from plyfile import PlyData, PlyElement
from splatpick.core.objects import NONE, ObjectTree, Traits
from splatpick.core.scene import Scene, open_scene, save_scene
from splatpick.output.pictures import as_image
from splatpick.render.stills import colour_picture

BAG = 8


def with_objects(scene: Scene, count: int) -> Scene:
    """With further objects, whose bags are random, up to this many."""
    bags, added = scene.bags, count - len(scene.tree)
    extra = np.random.default_rng(0).standard_normal((added * BAG, bags.embeddings.shape[1]), np.float32)
    extra /= np.linalg.norm(extra, axis=1, keepdims=True)
    bags = replace(
        bags,
        embeddings=np.concatenate([bags.embeddings, extra]),
        offsets=np.concatenate([bags.offsets, bags.offsets[-1] + BAG * np.arange(1, added + 1)]),
        traits=Traits(*(np.pad(trait, (0, added), "edge") for trait in vars(bags.traits).values())),
        in_place=np.concatenate([bags.in_place, extra[::BAG]]),
    )
    return replace(scene, bags=bags, tree=ObjectTree(np.pad(scene.tree.parents, (0, added), constant_values=NONE)))


def enlarged(source: Path, directory: Path, splats: int, objects: int) -> Path:
    """The scene and copies of it in a row behind the first camera, whose splats belong to made-up objects."""
    scene = open_scene(source)
    copies, rows = np.divmod(np.arange(splats), len(scene.splats))
    tiled = scene.splats[rows]
    step = 1.5 * np.ptp(np.quantile(scene.splats.means, [0.01, 0.99], axis=0), axis=0).max()
    tiled.means[:] -= (copies[:, None] * step * scene.views[0].camera.rotation[2]).astype(np.float32)
    made_up = len(scene.tree) + np.arange(splats) * (objects - len(scene.tree)) // splats
    ids = np.where(copies == 0, scene.object_ids[rows], made_up).astype(np.int32)
    save_scene(directory, replace(with_objects(scene, objects), uuid=uuid.uuid4().hex, splats=tiled, object_ids=ids))
    return directory


def rephotographed(source: Path, folder: Path, times: int) -> Path:
    """A transforms.json capture with `times` renders from near each of the scene's cameras."""
    scene, random, frames = open_scene(source), np.random.default_rng(0), []
    spread = np.linalg.norm(np.std([view.camera.position for view in scene.views], axis=0))
    folder.mkdir()
    for camera in [view.camera for view in scene.views for _ in range(times)]:
        pose = camera.viewmat[:3]
        pose[:, 3] += random.normal(0, 0.03 * spread, 3)
        moved, name = replace(camera, pose=tuple(pose.ravel().tolist())), f"{len(frames):05}.jpg"
        as_image(colour_picture(scene.splats, moved)).convert("RGB").save(folder / name, quality=95)
        lens = {"w": moved.width, "h": moved.height, "fl_x": moved.fx, "fl_y": moved.fy, "cx": moved.cx, "cy": moved.cy}
        to_world = np.linalg.inv(moved.viewmat) * [1, -1, -1, 1]  # OpenGL's axes
        frames.append({"file_path": name, "transform_matrix": to_world.tolist(), **lens})
    points = np.rec.fromarrays(scene.splats.means[scene.splats.opacities > 0.5][::10].T, names="x,y,z")
    PlyData([PlyElement.describe(points, "vertex")]).write(folder / "points.ply")
    (folder / "transforms.json").write_text(json.dumps({"frames": frames, "ply_file_path": "points.ply"}))
    return folder

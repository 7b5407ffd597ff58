"""A scene of coloured balls whose objects are known."""

import uuid
from dataclasses import replace

import bpy
import numpy as np
from mathutils import Euler, Matrix

TABLE, SNOWMAN, HEAD, APPLE = range(4)  # the head is part of the snowman
STRAY = -1
SIZE = 400  # splats in each ball
BALLS = {  # upright centre, radii and colour
    STRAY: ((0, 1.5, 0.3), (0.1, 0.1, 0.1), (0.9, 0.9, 0.1)),
    TABLE: ((0, 0, -0.1), (1, 1, 0.01), (0.5, 0.3, 0.2)),
    SNOWMAN: ((-0.5, 0, 0.25), (0.25, 0.25, 0.25), (0.9, 0.9, 0.9)),
    HEAD: ((-0.5, 0, 0.65), (0.15, 0.15, 0.15), (0.9, 0.1, 0.1)),
    APPLE: ((0.5, 0.1, 0.2), (0.2, 0.2, 0.2), (0.1, 0.8, 0.1)),
}
UPRIGHT = np.array(Matrix.LocRotScale((1, -2, 0.5), Euler((2.0, 0.3, -1.0)), (0.5, 0.5, 0.5)), float)


def transform(matrix, points):
    return np.asarray(points) @ np.array(matrix)[:3, :3].T + np.array(matrix)[:3, 3]


def save_balls(core, directory):
    rng = np.random.default_rng(0)
    ids = rng.permutation(np.repeat(list(BALLS), SIZE)).astype(np.int32)
    centres, radii, colours = np.array([BALLS[i] for i in ids]).transpose(1, 0, 2)
    quats, offsets = rng.normal(size=(len(ids), 4)), rng.normal(size=(len(ids), 3))
    sh = rng.normal(0, 0.01, (len(ids), 16, 3))
    sh[:, 0] = (colours - 0.5) / core.splats.SH_DC
    to_capture = np.linalg.inv(UPRIGHT)
    arrays = (
        transform(to_capture, centres + radii * offsets / np.linalg.norm(offsets, axis=1, keepdims=True)),
        quats / np.linalg.norm(quats, axis=1, keepdims=True),
        rng.uniform(0.03, 0.06, (len(ids), 3)),
        rng.uniform(0.6, 0.95, len(ids)),
        sh,
    )
    eye, target, above = transform(to_capture, [(0.3, -3, 1.5), (0, 0, 0.2), (0, 0, 1)])
    camera = replace(core.cameras.Camera.looking_at(eye, target, above - target, 120, 90, 140), cx=52, cy=51)
    scene = core.scene.Scene(
        uuid.uuid4().hex,
        core.splats.Splats(*(array.astype(np.float32) for array in arrays)),
        ids,
        core.objects.ObjectTree(np.array([-1, -1, SNOWMAN, -1])),
        core.objects.Bags(
            "none",
            np.eye(4, dtype=np.float32),
            np.arange(5),
            core.objects.Traits(np.ones(4), np.arange(4) != TABLE, np.ones(4)),
            False,
        ),
        [core.cameras.View("0.jpg", camera, core.cameras.Lens("PINHOLE", 120, 90, (140.0, 140.0, 52.0, 51.0)))],
        UPRIGHT,
    )
    core.scene.save_scene(directory, scene)
    return scene


def cut(object_id, text="thing"):
    assert bpy.ops.splatpick.extract_one(object_id=object_id, text=text) == {"FINISHED"}
    return list(bpy.context.selected_objects)


def values(target, name, field="value"):
    return np.array([getattr(item, field) for item in target.data.attributes[name].data])


def holds(target):
    return set(values(target, "object_id").tolist())


def places(target):
    bpy.context.view_layer.update()
    return transform(target.matrix_world, values(target, "position", "vector"))

import bpy
import numpy as np


def iou(a, b):
    return (a & b).sum() / (a | b).sum()


def select(*targets):
    for each in bpy.context.scene.objects:
        each.select_set(each in targets)
    bpy.context.view_layer.objects.active = targets[0] if targets else None


def read_grey(path):
    image = bpy.data.images.load(str(path))
    image.colorspace_settings.name = "Non-Color"
    return np.array(image.pixels)[::4].reshape(image.size[1], image.size[0])[::-1]

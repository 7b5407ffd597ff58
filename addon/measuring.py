"""Gives a scene its real size."""

from bpy.types import Object
from mathutils import Matrix, Vector

from . import links


def rescale(members: list[Object], factor: float) -> Matrix:
    """Scale a build's objects about the point that it stands on, and return that change."""
    grounds = (member.matrix_world @ Vector(member[links.GROUND]) for member in members if links.GROUND in member)
    pivot = Matrix.Translation(next(grounds, Vector()))
    change = pivot @ Matrix.Scale(factor, 4) @ pivot.inverted()
    family = set(members)
    for top in members:
        if top.parent in family:
            continue
        top.matrix_world = change @ top.matrix_world
        for child in top.children:
            if not (child.animation_data or child.constraints):  # keeps its Location in the world's units
                child.matrix_basis = change @ child.matrix_basis
                child.matrix_parent_inverse = child.matrix_parent_inverse @ change.inverted()
    return change

"""Gives a scene its real size."""

from bpy.types import Object
from mathutils import Matrix, Vector

from . import links


def rescale(members: list[Object], factor: float) -> Matrix:
    """Scale a build's objects about the point that it stands on, and return that change."""
    roots = (member for member in members if links.has(member, links.GROUND))
    pivot = Matrix.Translation(next(((root.matrix_world @ Vector(root[links.GROUND]))[:] for root in roots), (0, 0, 0)))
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

"""The operators, which only translate between Blender and `api`."""

from . import building, clicking, finding, pieces, scenes, setup

CLASSES = (*setup.CLASSES, *building.CLASSES, *scenes.CLASSES, *finding.CLASSES, *clicking.CLASSES, *pieces.CLASSES)

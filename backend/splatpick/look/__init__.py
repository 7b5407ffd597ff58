"""Fitting a build to Blender's way of drawing splats. core/look.py says why."""

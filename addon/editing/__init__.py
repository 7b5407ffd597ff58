"""Editing and compositing what was extracted."""

import bpy

register, unregister = bpy.utils.register_classes_factory(())

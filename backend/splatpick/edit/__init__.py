"""Editing finished splats."""

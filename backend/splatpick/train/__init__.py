"""Fitting splats, and their identities, to the photos."""

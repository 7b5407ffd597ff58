"""The files that the commands write: splats, masks and pictures."""

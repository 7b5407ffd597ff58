"""Splatpick's engine: photos in, named Gaussian-splat objects out."""

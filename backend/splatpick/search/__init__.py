"""Language: a bag of CLIP embeddings for each object, and finding objects by text."""

from .index import Index

__all__ = ["Index"]

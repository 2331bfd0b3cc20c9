"""Perspectives in a workspace: their definitions, their memory and their reviews."""

from ideas.perspectives.memory import layers

__all__ = ["layers"]

"""Constitutions: ranked principles, how they are read and written, and the auditor that applies them."""

from governance.core.constitution.values import Constitution, Override, Principle

__all__ = ["Constitution", "Override", "Principle"]

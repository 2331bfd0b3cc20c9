"""The audit trail: appending to it, and reading, verifying, exporting and erasing it."""

from governance.trail.append import head, record, record_all

__all__ = ["head", "record", "record_all"]

"""Values and rules of governance, in plain Python."""

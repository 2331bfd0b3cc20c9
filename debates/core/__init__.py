"""Values and rules of deciding, in plain Python."""

"""Values and rules of identity, in plain Python."""

"""The library's public names."""

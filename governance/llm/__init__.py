"""Calling models: adapters, their wrappers, and reading replies."""

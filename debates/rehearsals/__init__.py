"""Trying a change on cases before it goes live, and learning from outcomes."""

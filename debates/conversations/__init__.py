"""Conversations with an agent: starting them, answering a turn, and what its perspectives note."""

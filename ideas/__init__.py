"""Who an agent is."""

"""Cases, the set-ups that answer them, and what the difference between two set-ups comes to."""

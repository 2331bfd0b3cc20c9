"""The gate's policies: which rule a proposal meets, and what follows from it."""

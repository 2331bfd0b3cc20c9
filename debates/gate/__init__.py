"""The gate: decisions on what outside agents propose, and the policies and webhooks around them."""

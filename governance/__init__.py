"""Rules, money and the record."""

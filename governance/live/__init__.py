"""What changes on a page while it is open."""

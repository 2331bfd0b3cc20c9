"""Pages. Each module's `urlpatterns` is served."""

"""WebSockets. Each module's `urlpatterns` is served."""

"""Every address."""

from django.urls import path

from governance.rooms import collect, load_use_cases
from workbench import pages
from workbench.api import api

load_use_cases()

urlpatterns = [
    *pages.urlpatterns,
    path("api/v1/", api.urls),
    *(pattern for patterns in collect("views", "urlpatterns") for pattern in patterns),
]
handler400 = pages.bad_request
handler404 = pages.not_found

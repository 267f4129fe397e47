"""Every app's ``urls`` module, under the root, and the REST API."""

from importlib.util import find_spec

from django.apps import apps
from django.urls import include, path

from foundation.app_config import SignoffApp

_modules = [f"{app.name}.urls" for app in apps.get_app_configs() if isinstance(app, SignoffApp)]

urlpatterns = [
    *(path("", include(module)) for module in _modules if find_spec(module)),
    path("", include("signoff.api.urls")),
]

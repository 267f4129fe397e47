"""Every app's ``urls`` module, under the root, and the REST API."""

from importlib.util import find_spec

from django.apps import apps
from django.urls import include, path

from foundation.app_config import SignoffApp

_modules = [f"{app.name}.urls" for app in apps.get_app_configs() if isinstance(app, SignoffApp)]

urlpatterns = [
    path("", include("signoff.api.urls")),
    # Higher floors first: an app's own page for its kind goes before the engine's for any kind.
    *(path("", include(module)) for module in reversed(_modules) if find_spec(module)),
]

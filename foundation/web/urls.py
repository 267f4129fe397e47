from django.urls import path

from foundation.web import views

urlpatterns = [
    path("healthz", views.healthz, name="healthz"),
    path("static/<path:path>", views.asset, name="asset"),
    path("settings/", views.settings, name="settings"),
]

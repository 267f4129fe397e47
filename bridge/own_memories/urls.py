from django.urls import path

from bridge.own_memories import views

urlpatterns = [
    path("agents/hosts/<slug:host>/memory/", views.watch, name="notebook-watch"),
    path("items/<slug:pk>/memory/", views.entry, name="notebook-entry"),
]

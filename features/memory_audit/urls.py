from django.urls import path

from features.memory_audit import views

urlpatterns = [
    path("memories/", views.memories, name="memories"),
    path("memories/audit/", views.start, name="memories-start"),
    path("memories/sources/<str:pk>/remove/", views.remove, name="memories-remove"),
]

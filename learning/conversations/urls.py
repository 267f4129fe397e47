from django.urls import path

from learning.conversations import import_views, project_views, views

urlpatterns = [
    path("conversations/", views.conversations, name="conversations"),
    path("conversations/import/", import_views.imports, name="import"),
    path("conversations/projects/", project_views.project_list, name="projects"),
    path("conversations/<slug:pk>/", views.conversation, name="conversation"),
    path("conversations/<slug:pk>/erase/", views.delete, name="conversation-erase"),
]

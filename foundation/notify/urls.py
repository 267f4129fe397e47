from django.urls import path

from foundation.notify import views

urlpatterns = [
    path("settings/notifications/", views.add, name="channel-add"),
    path("settings/notifications/<str:pk>/", views.change, name="channel"),
]

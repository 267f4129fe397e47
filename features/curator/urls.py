from django.urls import path

from features.curator import views

urlpatterns = [
    path("curator/", views.runs, name="curator"),
    path("curator/<slug:pk>/roll-back/", views.roll_back, name="curator-roll-back"),
]

from django.urls import path

from features.dream import views

urlpatterns = [
    path("dreams/", views.dreams, name="dreams"),
    path("dreams/now/", views.dream_now, name="dream-now"),
    path("dreams/release/", views.release, name="dream-release"),
    path("dreams/<str:pk>/", views.report, name="dream-report"),
    path("dreams/<str:pk>/noise/", views.drop_noise, name="dream-noise"),
]

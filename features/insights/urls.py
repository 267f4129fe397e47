from django.urls import path

from features.insights import views

urlpatterns = [path("insights/", views.insights, name="insights")]

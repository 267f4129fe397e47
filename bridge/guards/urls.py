from django.urls import path

from bridge.guards import views

app_name = "guards"
urlpatterns = [
    path("knowledge/guard/add/", views.choose, name="choose"),
    path("items/<slug:pk>/guard/", views.add, name="add"),
    path("items/<slug:pk>/past-calls/", views.past, name="past"),
]

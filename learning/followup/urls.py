from django.urls import path

from learning.followup import views

urlpatterns = [
    path("instructions/lines/<str:pk>/", views.line, name="instruction-line"),
    path("mentions/<str:pk>/mark/", views.mark, name="mention-mark"),
    path("items/<str:pk>/widen/", views.widen, name="item-widen"),
]

from django.urls import path

from features.portal import link_views, views

urlpatterns = [
    path("my-data/link/", link_views.make, name="portal-link"),
    path("me/<str:token>/", views.own_page, name="portal"),
    path("me/<str:token>/export/", views.download, name="portal-export"),
    path("me/<str:token>/forget/", views.forget, name="portal-forget"),
    path("me/<str:token>/receipt/", views.receipt, name="portal-receipt"),
]

from django.urls import path

from foundation.tokens import views

urlpatterns = [
    path("settings/tokens/", views.tokens, name="tokens"),
    path("settings/tokens/<slug:pk>/revoke/", views.revoke, name="revoke-token"),
]

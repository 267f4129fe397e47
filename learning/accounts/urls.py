from django.urls import path
from django.views.i18n import set_language

from learning.accounts import user_views, views

urlpatterns = [
    path("sign-in/", views.sign_in, name="sign-in"),
    path("sign-in/oidc/", views.oidc_begin, name="oidc"),
    path("sign-in/oidc/callback/", views.oidc_callback, name="oidc-callback"),
    path("sign-in/<slug:secret>", views.sign_in_by_link, name="sign-in-link"),
    path("sign-out/", views.sign_out, name="sign-out"),
    path("settings/password/", views.password, name="password"),
    path("settings/language/", set_language, name="language"),
    path("people/users/", user_views.user_list, name="users"),
    path("people/users/<int:pk>/", user_views.user, name="user"),
    path("people/users/<int:pk>/delete/", user_views.delete, name="user-delete"),
]

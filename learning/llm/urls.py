from django.urls import path

from learning.llm import views

urlpatterns = [
    path("settings/llm/", views.save, name="llm-save"),
    path("settings/llm/choose/", views.choose, name="llm-choose"),
    path("settings/llm/test/", views.check, name="llm-test"),
    path("settings/llm/remove/", views.remove, name="llm-remove"),
    path("llm/retry/", views.retry, name="llm-retry"),
]

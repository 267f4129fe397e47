from django.urls import path

from features.search import views

urlpatterns = [path("search/", views.search_page, name="search")]

from django.urls import path

from learning.study import repeat_views, views

urlpatterns = [
    path("study/", views.study, name="study"),
    path("study/progress/", views.progress, name="study-progress"),
    path("study/instructions/", views.give_instructions, name="study-instructions"),
    path(
        "study/instructions/<str:pk>/remove/",
        views.remove_instructions,
        name="study-instructions-remove",
    ),
    path("study/clear/", views.clear, name="study-clear"),
    path("llm/estimate/", views.survey, name="llm-survey"),
    path("llm/read/", views.release, name="llm-release"),
    path("llm/skip/", views.skip, name="llm-skip"),
    path("repeats/", repeat_views.repeats_page, name="repeats"),
]

from django.urls import path

from learning.review.views import empty_inbox, inbox, item, kind

urlpatterns = [
    path("pulse/", empty_inbox.pulse, name="inbox-pulse"),
    path("", inbox.inbox, name="inbox"),
    path("items/<slug:pk>/", item.item, name="item"),
    path("items/<slug:pk>/decided/", item.decided, name="item-decided"),
    path("items/<slug:pk>/erase/", item.erase, name="item-erase"),
    path("items/<slug:pk>/share/", item.share, name="item-share"),
    path("knowledge/<slug:name>/", kind.listing, name="kind"),
    path("knowledge/<slug:name>/add/", kind.add, name="kind-add"),
]

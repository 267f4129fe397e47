from dataclasses import fields
from functools import partial
from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _

from bridge.connect import connections, watcher
from bridge.connect.choices import Choices
from bridge.connect.health import remarks_on
from bridge.connect.models import Connection
from bridge.connect.panels import files_of
from bridge.connect.registration import host_named, hosts, study_skill_of
from bridge.targets.models import Cleanup, Target
from bridge.targets.status import Health, short
from bridge.targets.types.hosts import Host
from conversations import uploads
from conversations.locations import history_of
from foundation.accounts import whose
from foundation.accounts.access import Viewer, page
from foundation.errors import InvalidError, SignoffError
from foundation.people import agents, directory
from foundation.people.models import all_loops
from foundation.web.responses import back

MOST_PROBLEMS = 20


@page()
def overview(request: HttpRequest, viewer: Viewer) -> HttpResponse:
    person, is_demo = viewer.subject(request), viewer.whose.is_demo
    connections = {c.host: c for c in viewer.visible(Connection.objects.filter(person=person))}
    targets = viewer.visible(Target.objects.filter(person=person)).select_related(
        "project", "agent"
    )
    failing = viewer.shown(Target.objects.filter(failures__gt=0)).exclude(person=person)
    context = {
        "person": person,
        "chosen": viewer.chosen_person(request),
        "acts_for": viewer.acts_for(person),
        "hosts": [
            _host_card(host, connections.get(host.name))
            for host in hosts()
            if (viewer.is_admin and not is_demo) or host.name in connections
        ],
        "targets": [Health.of(target) for target in targets.order_by("created_at")],
        "failing_elsewhere": failing.select_related("person")[:MOST_PROBLEMS],
        "cleanups": Cleanup.objects.all()[:MOST_PROBLEMS] if viewer.is_admin else [],
        "agents": [
            (agent, [(loop.switch, loop.label, agent.learns(loop)) for loop in all_loops()])
            for agent in viewer.shown_agents()
        ],
    }
    return render(request, "connect/agents.html", context)


def _host_card(host: type[Host], connection: Connection | None) -> dict[str, Any]:
    troubled = connection.files.filter(has_problems=True)[:MOST_PROBLEMS] if connection else []
    return {
        "name": host.name,
        "label": host.label,
        "folder": short(str(host.home())),
        "installed": host.home().is_dir(),
        "connection": connection,
        "remarks": remarks_on(connection) if connection else [],
        "problems": [problem for file in troubled for problem in file.problems],
    }


@page("GET", "POST", admin=True)
def connect(request: HttpRequest, viewer: Viewer, name: str) -> HttpResponse:
    viewer.check_real()
    host, person = host_named(name), viewer.subject(request)
    given = request.POST if request.method == "POST" else request.GET
    projects = [folder for folder in given.getlist("project") if folder.strip()]
    # An unticked box sends nothing, so only a form that was sent can say no.
    watch = "watch" in given if request.method == "POST" else None
    ticked = {each.name: each.name in given for each in fields(Choices) if "choices" in given}
    chosen = viewer.chosen_person(request)
    context: dict[str, Any] = {"label": host.label, "chosen": chosen}
    identifier = person.identifier if person else viewer.identifier
    planned = partial(
        connections.plan_connection, host=host, identifier=identifier, watch=watch, chosen=ticked
    )
    try:
        plan = planned()
    except SignoffError as error:
        context |= {"error": error, "projects": projects}
        return render(request, "connect/plan.html", context, status=422)
    # A wrong folder comes back in a field, with its cause, and the rest of the plan stays.
    refused: dict[str, SignoffError] = {}
    for folder in projects:
        try:
            plan = planned(projects=[*map(str, plan.projects), folder])
        except SignoffError as error:
            refused[folder] = error
    if request.method == "POST" and "preview" not in given and not refused:
        try:
            connections.connect(plan=plan, actor=viewer.actor)
        except SignoffError as error:
            context["error"] = error
        else:
            messages.success(
                request, _("%s is connected. Restart it to load Signoff.") % host.label
            )
            return redirect(reverse("agents", query={"person": chosen.pk} if chosen else None))
    context |= {
        "plan": plan,
        "refused": refused.items(),
        "memories": [short(str(place)) for place in plan.memories],
        "places": [short(place) for place in plan.places],
        "watched": short(str(history.folder)) if (history := history_of(host.name)) else "",
        "repositories": [short(str(root)) for root in plan.repositories],
        "rewrites": [(short(str(each.path)), each) for each in plan.rewrites if each.changes],
        "study_skill": short(str(study_skill_of(host))),
    }
    status = 422 if refused or "error" in context else 200
    return render(request, "connect/plan.html", context, status=status)


@page("POST", admin=True)
def disconnect(request: HttpRequest, viewer: Viewer, pk: str) -> HttpResponse:
    connection = viewer.get(Connection.objects.all(), pk)
    connections.disconnect(connection=connection, actor=viewer.actor)
    messages.success(request, _("%s is disconnected.") % host_named(connection.host).label)
    return back(request, "agents")


@page("POST")
def read_again(request: HttpRequest, viewer: Viewer, pk: str) -> HttpResponse:
    watcher.read_again(viewer.get(Connection.objects.all(), pk))
    messages.success(request, _("The folder is being read."))
    return back(request, "agents")


@page("POST", admin=True)
def import_found(request: HttpRequest, viewer: Viewer, name: str) -> HttpResponse:
    host = host_named(name)
    if not (files := files_of(host)):
        raise InvalidError(_("No history of %s was found on this computer.") % host.label)
    person = directory.start_again(identifier=viewer.identifier, actor=viewer.actor)
    uploads.start_folders(paths=files, label=str(host.label), person=person, actor=viewer.actor)
    if viewer.whose.person not in (None, person):
        whose.choose(request, whose.EVERYONE)
    return redirect("import")


@page("POST")
def switches(request: HttpRequest, viewer: Viewer, pk: str) -> HttpResponse:
    agent = get_object_or_404(viewer.agents(), pk=pk)
    # Pooling shares what is learned between people, which is for an admin to decide.
    names = [name for name in agents.all_switches() if name != "pooling" or viewer.is_admin]
    chosen = {name: name in request.POST for name in names}
    agents.set_switches(agent=agent, switches=chosen, actor=viewer.actor)
    messages.success(request, _("Saved the switches of %s.") % agent.name)
    return back(request, "agents")


@page("POST")
def pause(request: HttpRequest, viewer: Viewer) -> HttpResponse:
    paused = "resume" not in request.POST
    directory.set_paused(person=viewer.subject_to_write(request), paused=paused, actor=viewer.actor)
    return back(request, "agents")

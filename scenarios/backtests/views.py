from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext_lazy as _

from foundation.accounts.access import Viewer, page
from foundation.errors import InvalidError
from foundation.web.posted import uploaded
from learning.review.models import Item
from scenarios import conf
from scenarios.backtests import runner
from scenarios.backtests.cells import Conventions, DateOrder, DecimalMark

_DETECT = ("", _("As the file shows"))


class ConventionsForm(forms.Form):
    decimal = forms.TypedChoiceField(
        label=_("Decimal mark"),
        choices=[
            _DETECT,
            (DecimalMark.POINT, _("Point: 1.5")),
            (DecimalMark.COMMA, _("Comma: 1,5")),
        ],
        coerce=DecimalMark,
        empty_value=None,
        required=False,
    )
    dates = forms.TypedChoiceField(
        label=_("Dates"),
        choices=[
            _DETECT,
            (DateOrder.DAY_FIRST, _("Day first: 31/12/2026")),
            (DateOrder.MONTH_FIRST, _("Month first: 12/31/2026")),
        ],
        coerce=DateOrder,
        empty_value=None,
        required=False,
    )


@page("POST")
def upload(request: HttpRequest, viewer: Viewer, pk: str) -> HttpResponse:
    item = viewer.get(Item.objects.all(), pk)
    form = ConventionsForm(request.POST)
    if not form.is_valid():
        raise InvalidError(_("Choose the decimal mark and the order of dates from the lists."))
    name, data = uploaded(request, conf.BACKTEST_MAX_MB() * 2**20)
    given = Conventions(**form.cleaned_data)
    backtest = runner.run_backtest(
        item=item, data=data, file_name=name, actor=viewer.actor, given=given
    )
    messages.success(request, runner.summary(backtest))
    return redirect(f"{item.get_absolute_url()}#backtests")

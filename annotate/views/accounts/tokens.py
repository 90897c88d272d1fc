from typing import cast

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods, require_POST

from annotate.domain import access
from annotate.domain.accounts import tokens
from annotate.forms.tokens import TokenForm
from annotate.models import User
from annotate.views.common.pages import absolute, showing_refusal


@require_http_methods(["GET", "POST"])
def token_list(request: HttpRequest) -> HttpResponse:
    user, secret = cast(User, request.user), None
    form = TokenForm(user, request.POST if request.method == "POST" else None)
    if form.is_valid():
        # No redirect: the secret would have to wait in the session, which is in the database.
        with showing_refusal(form):
            secret, form = form.save(), TokenForm(user)
    address = absolute(request, "api:list_projects")
    context = {
        "tokens": user.tokens.select_related("project").order_by("-pk"),
        "form": form,
        "secret": secret,
        "first_call": f'curl -H "Authorization: Bearer $COTEJO_TOKEN" {address}',
    }
    return render(request, "accounts/tokens.html", context, status=201 if secret else 200)


@require_POST
def revoke(request: HttpRequest, token_id: int) -> HttpResponse:
    token = access.own_token(request.user, token_id)
    tokens.revoke(token)
    messages.success(request, _("The token “%(name)s” no longer works.") % {"name": token.name})
    return redirect("tokens")

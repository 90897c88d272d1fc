"""Everyone's accounts, for an administrator."""

from django.conf import settings
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods

from annotate.domain import access
from annotate.domain.accounts import identities, mail, passwords, recovery, two_step
from annotate.models import User
from annotate.views.common.pages import absolute, posted_text, showing_refusal


@require_http_methods(["GET", "POST"])
def account_list(request: HttpRequest) -> HttpResponse:
    administrator, labels = access.administrator(request.user), identities.labels()
    context = {
        "accounts": [(each, labels.get(each.pk)) for each in User.objects.order_by("name")],
        "able": set(identities.able_to_sign_in().values_list("pk", flat=True)),
        "with_code": two_step.user_ids(),
        "failed_mail": mail.failed_for_accounts()[:10],
        "hours": settings.PASSWORD_RESET_TIMEOUT // 3600,
    }
    if request.method == "POST":
        # No redirect: the link would have to wait in the session, which is in the database.
        owner = get_object_or_404(User, name=posted_text(request, "name"))
        token = recovery.reset_token(owner, administrator)
        context |= {"owner": owner, "link": absolute(request, "reset-password", owner.pk, token)}
    return render(request, "accounts/list.html", context, status=201 if "link" in context else 200)


@require_http_methods(["GET", "POST"])
def lock(request: HttpRequest, user_id: int) -> HttpResponse:
    administrator = access.administrator(request.user)
    owner = get_object_or_404(User, pk=user_id)
    if request.method == "GET":
        return render(request, "accounts/lock.html", {"owner": owner})
    with showing_refusal(request):
        passwords.lock(owner, administrator)
        messages.success(request, _("%(name)s can no longer sign in.") % {"name": owner.name})
    return redirect("accounts")

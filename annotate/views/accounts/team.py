from django.conf import settings
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils.translation import gettext as _

from annotate.domain.accounts import identities, invitations, mail, roles
from annotate.forms.accounts import InvitationForm, RoleForm
from annotate.jobs import outbox, tasks
from annotate.models import Invitation, Mail, Role
from annotate.views.common.pages import ProjectRequest, absolute, for_role, page, showing_refusal

# Only a hash of the token is stored, so the link rides in a cookie to be shown once. After a
# double click the cookie is set again, whereas the session's copy could have gone to a lost page.
_NEW_LINK = "cotejo_invitation"


@for_role(Role.MANAGER, "GET")
def team(request: ProjectRequest) -> HttpResponse:
    project = request.member.project
    unused = Invitation.objects.open().filter(project=project).select_related("account", "mail")
    newest = unused.filter(created_by=request.member.user).order_by("pk").last()
    response = page(
        request,
        "accounts/team.html",
        members=project.members.select_related("user").order_by("-is_active", "user__name"),
        invitations=unused.order_by("pk"),
        able=set(identities.able_to_sign_in().values_list("pk", flat=True)),
        sends_mail=mail.is_set_up(),
        roles=Role.choices,
        new_link=request.get_signed_cookie(_NEW_LINK, None, salt=str(request.member.pk)),
        is_mailed=hasattr(newest, "mail"),
        days=invitations.INVITATION_DAYS,
    )
    if _NEW_LINK in request.COOKIES:
        response.delete_cookie(_NEW_LINK, path=request.path)
    return response


@for_role(Role.MANAGER, "POST")
def invite(request: ProjectRequest) -> HttpResponse:
    manager, form = request.member, InvitationForm(request.POST)
    response = redirect("team", manager.project.slug)
    if not form.is_valid():
        if "address" in form.errors:
            notice = _("“%(address)s” is not one mail address, so nobody was invited.")
            messages.error(request, notice % {"address": form.data["address"][:254]})
        return response
    authors, author_id = invitations.imported_authors(manager.project), form.cleaned_data["author"]
    account = None if author_id is None else get_object_or_404(authors, pk=author_id).user
    with showing_refusal(request):
        token = invitations.invite(manager, form.cleaned_data["role"], account)
        if form.cleaned_data["address"] and mail.is_set_up():
            tasks.dispatch_mail(mail.invitation(token, form.cleaned_data["address"]))
        if account:
            notice = _("This link is only for %(name)s, and leads to their imported answers.")
            messages.success(request, notice % {"name": account.name})
        response.set_signed_cookie(
            _NEW_LINK,
            absolute(request, "join", token),
            salt=str(manager.pk),
            path=response.url,
            secure=settings.SESSION_COOKIE_SECURE,
            httponly=True,
            samesite="Lax",
        )
    return response


@for_role(Role.MANAGER, "POST")
def resend(request: ProjectRequest, invitation_id: int) -> HttpResponse:
    project = request.member.project
    unused = Invitation.objects.open().filter(project=project, pk=invitation_id)
    failed = get_object_or_404(Mail, invitation__in=unused)
    outbox.retry(failed)
    tasks.dispatch_mail(failed)
    return redirect("team", project.slug)


@for_role(Role.MANAGER, "POST")
def withdraw(request: ProjectRequest, invitation_id: int) -> HttpResponse:
    invitations.withdraw(request.member, invitation_id)
    messages.success(request, _("That link no longer works."))
    return redirect("team", request.member.project.slug)


@for_role(Role.MANAGER, "POST")
def change_role(request: ProjectRequest, member_id: int) -> HttpResponse:
    project = request.member.project
    colleague = get_object_or_404(project.members, pk=member_id, is_active=True)
    form = RoleForm(request.POST)
    if form.is_valid():
        with showing_refusal(request):
            roles.set_role(project, colleague.user, form.cleaned_data["role"], request.member.user)
            messages.success(request, _("Role saved."))
    return redirect("home" if colleague == request.member else "team", project.slug)


@for_role(Role.MANAGER, "GET", "POST")
def remove_member(request: ProjectRequest, member_id: int) -> HttpResponse:
    project = request.member.project
    colleague = get_object_or_404(project.members, pk=member_id, is_active=True)
    if request.method == "GET":
        return page(request, "accounts/remove_member.html", colleague=colleague)
    with showing_refusal(request):
        roles.remove_member(request.member, colleague)
        removed = _("%(name)s was removed. Their answers stay.")
        messages.success(request, removed % {"name": colleague})
        if colleague == request.member:
            return redirect("projects")
    return redirect("team", project.slug)

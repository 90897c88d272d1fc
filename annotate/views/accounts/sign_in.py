import time

from django.conf import settings
from django.contrib.auth import login
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.forms import AuthenticationForm
from django.contrib.auth.views import LoginView
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_http_methods, require_POST

from annotate.demo.cast import CAST
from annotate.domain import access
from annotate.domain.accounts import mail, recovery, two_step
from annotate.forms.accounts import CodeForm, SignInForm
from annotate.models import User
from annotate.models.accounts import NO_PASSWORD
from annotate.runtime import sealing
from annotate.views.common.pages import showing_refusal

_HALFWAY = "awaiting_code"
_CODE_SECONDS = 600


class SignInView(LoginView):
    template_name = "accounts/sign_in.html"
    form_class = SignInForm
    extra_context = {
        "anyone": User.objects.exclude(password=NO_PASSWORD, last_login=None),
        "resets_passwords": mail.resets_passwords,
    }

    def form_valid(self, form: AuthenticationForm) -> HttpResponse:
        user = form.get_user()
        if not two_step.is_on(user):
            return super().form_valid(form)
        self.request.session.cycle_key()
        self.request.session[_HALFWAY] = {
            "user": user.pk,
            "password": user.get_session_auth_hash(),
            "until": time.time() + _CODE_SECONDS,
            "next": sealing.sealed(self.get_success_url()),
        }
        return redirect("sign-in-code")

    def form_invalid(self, form: AuthenticationForm) -> HttpResponse:
        response = super().form_invalid(form)
        if isinstance(form, SignInForm) and form.wait:
            response.status_code, response["Retry-After"] = 429, form.wait
        return response


@login_not_required
@require_http_methods(["GET", "POST"])
def code(request: HttpRequest) -> HttpResponse:
    halfway = request.session.get(_HALFWAY, {"user": None})
    user = User.objects.filter(pk=halfway["user"]).first()
    is_fresh = user and halfway["password"] == user.get_session_auth_hash()
    if not (user and is_fresh and halfway["until"] > time.time() and settings.PASSWORD_SIGN_IN):
        return redirect("projects")
    form = CodeForm(request.POST if request.method == "POST" else None)
    if form.is_valid():
        with showing_refusal(form):
            two_step.require_code(user, form.cleaned_data["code"])
            del request.session[_HALFWAY]
            login(request, user)
            return HttpResponseRedirect(sealing.opened(halfway["next"]) or reverse("projects"))
    return render(request, "accounts/code.html", {"form": form, "owner": user})


@login_not_required
@require_http_methods(["GET", "POST"])
def once(request: HttpRequest, user_id: int, token: str) -> HttpResponse:
    """It takes a click, so that a chat program's preview does not use the link up."""
    owner = recovery.signs_in(user_id, token)
    if owner is None:
        return render(request, "accounts/link_expired.html", status=404)
    if request.method == "GET":
        return render(request, "accounts/once.html", {"owner": owner})
    login(request, owner)
    return redirect("projects")


@login_not_required
@require_POST
def demo_sign_in(request: HttpRequest) -> HttpResponse:
    name = request.POST.get("name", "")
    if not settings.DEMO or name not in CAST:
        raise Http404
    user = get_object_or_404(User, name=name)
    login(request, user)
    wanted = request.POST.get("project")
    slugs = [m.project.slug for m in access.memberships(user) if m.project.slug == wanted]
    return redirect("home", slugs[0]) if slugs else redirect("projects")

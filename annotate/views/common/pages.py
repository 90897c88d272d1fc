"""What every view shares."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial, wraps
from tempfile import TemporaryFile
from typing import IO, Any, Concatenate, ParamSpec

from django.conf import settings
from django.contrib import messages
from django.db.models import QuerySet
from django.forms import BaseForm
from django.http import FileResponse, Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_http_methods
from django_htmx.middleware import HtmxDetails

from annotate.demo.cast import CAST
from annotate.domain import access
from annotate.domain.blindness.exposure import StillBlindError
from annotate.domain.blindness.openings import StillSealedError, is_making_gold
from annotate.domain.projects import archive
from annotate.domain.retention.erasure.documents import was_erased
from annotate.jobs import tasks
from annotate.models import Document, Job, Membership, Role, Verdict
from extraction.errors import InputError

_Arguments = ParamSpec("_Arguments")


class ProjectRequest(HttpRequest):
    htmx: HtmxDetails
    member: Membership


_View = Callable[..., HttpResponseBase]
_ProjectView = Callable[Concatenate[ProjectRequest, _Arguments], HttpResponseBase]


def for_role(role: Role, *methods: str) -> Callable[[_ProjectView[_Arguments]], _View]:
    """Admit members of the URL's project who have the role, and set `request.member`.

    Any HTTP method but `methods` is refused first.
    """

    def decorate(view: _ProjectView[_Arguments]) -> _View:
        @require_http_methods(methods)
        @wraps(view)
        def admitted(request: ProjectRequest, slug: str, **arguments: Any) -> HttpResponseBase:
            request.member = access.member(request.user, slug, role)
            call: _View = view
            route = request.resolver_match.url_name if request.resolver_match else None
            try:
                archive.admit(request.member.project, route, request.method)
                return call(request, **arguments)
            except archive.ArchivedError as reason:
                return reloading(page(request, "projects/archived.html", status=403, reason=reason))
            except Http404:
                if not was_erased(request.member.project, arguments):
                    raise
                return reloading(page(request, "retention/erased.html", status=410))
            except StillBlindError as blind:
                return page(request, "blindness/still_blind.html", document=blind.document)
            except StillSealedError as sealed:
                return page(
                    request,
                    "blindness/sealed.html",
                    run=sealed.run,
                    document=sealed.document,
                    may_answer=access.may_answer(request.member, sealed.document),
                    may_settle=is_making_gold(request.member, sealed.document),
                )

        return admitted

    return decorate


def page(
    request: ProjectRequest, template: str, *, status: int = 200, **context: Any
) -> HttpResponse:
    member = request.member
    is_open = member.project.archived_at is None
    context |= {
        "member": member,
        "project": member.project,
        # For controls that an archived project would refuse.
        "may_change": is_open,
        "may_manage": is_open and member.is_manager,
    }
    return render(request, template, context, status=status)


@contextmanager
def showing_refusal(where: HttpRequest | BaseForm) -> Iterator[None]:
    """An `InputError` ends the block, and is shown on the form or as the request's message."""
    try:
        yield
    except InputError as error:
        if isinstance(where, BaseForm):
            where.add_error(None, str(error))
        else:
            messages.error(where, str(error))


def reloading(refusal: HttpResponse) -> HttpResponse:
    """A script would try again for ever. Reloading shows its user why that is of no use."""
    refusal["HX-Refresh"] = "true"
    return refusal


def neighbours(listed: QuerySet[Verdict], document: Document, total: int) -> dict[str, Any]:
    """Where the document stands in a list, for the keys that walk through it."""
    ids = listed.values_list("document", flat=True)
    return {
        "previous": ids.filter(document__lt=document).last(),
        "following": ids.filter(document__gt=document).first(),
        "position": ids.filter(document__lte=document).count(),
        "total": total,
    }


def attachment(name: str, write: Callable[[IO[bytes]], None]) -> FileResponse:
    """Written whole before it is sent, so that a fault gives an error page and not half a file."""
    file = TemporaryFile()  # noqa: SIM115  The response closes it.
    write(file)
    file.seek(0)
    return FileResponse(file, as_attachment=True, filename=name)


def wants_csv(request: HttpRequest) -> bool:
    return request.POST.get("format") == "csv"


def csv_or_jsonl(request: ProjectRequest, about: str, write: Callable[..., None]) -> FileResponse:
    """In the format of the button that was pressed. `write` takes the file and `as_csv`."""
    as_csv = wants_csv(request)
    name = f"{request.member.project.slug}-{about}.{'csv' if as_csv else 'jsonl'}"
    return attachment(name, partial(write, as_csv=as_csv))


def started(job: Job) -> HttpResponse:
    tasks.dispatch(job)
    return redirect("job", job.project.slug, job.pk)


def posted_text(request: HttpRequest, name: str) -> str:
    return request.POST.get(name, "").replace("\0", "\ufffd").replace("\r\n", "\n")


def absolute(request: HttpRequest, route: str, *arguments: object) -> str:
    return request.build_absolute_uri(settings.PUBLIC_URL + reverse(route, args=arguments))


def installation(request: HttpRequest) -> dict[str, object]:
    return {
        "demo_cast": CAST if settings.DEMO else None,
        "provider": settings.OIDC_NAME if settings.OIDC_ISSUER else None,
        "takes_passwords": settings.PASSWORD_SIGN_IN,
        "csrf_cookie": settings.CSRF_COOKIE_NAME,
        "max_uploaded_files": settings.DATA_UPLOAD_MAX_NUMBER_FILES,
        "form_limits": {
            "megabytes": settings.DATA_UPLOAD_MAX_MEMORY_SIZE >> 20,
            "inputs": settings.DATA_UPLOAD_MAX_NUMBER_FIELDS,
        },
    }

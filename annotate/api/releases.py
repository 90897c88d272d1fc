from datetime import datetime
from functools import partial
from typing import Any

from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from ninja import P, PathEx, Query
from pydantic import BaseModel, Field

from annotate import models
from annotate.api import jobs
from annotate.api.common.pagination import PageQuery, page_of
from annotate.api.common.payloads import Body, Request, Slug, Text
from annotate.api.common.router import Routes
from annotate.api.exports import Consent
from annotate.domain import access
from annotate.domain.agreement.figures import agreement
from annotate.domain.exports import files, releases
from annotate.models import Membership, Role

routes = Routes(tags=["Releases"])

Name = PathEx[Text, P(description="The release's name.", example="v1")]


class Release(BaseModel):
    name: str
    content_hash: str
    created_at: datetime
    card: dict[str, Any] = Field(description="The data card, as in the archive's `card.json`.")


class NewRelease(Body):
    name: str = Field(
        description="Up to 50 letters, digits, dots, hyphens or underscores.", examples=["v1"]
    )
    accept_ill_defined: bool = Field(False, description="Release even an ill-defined task.")


@routes.get("/projects/{slug:project}/releases", response=page_of(Release))
def list_releases(request: Request, project: Slug, paging: Query[PageQuery]) -> object:
    """For managers."""
    member = access.member(request.user, project, Role.MANAGER)
    return paging.page(releases.published(member.project), _shown)


@routes.post("/projects/{slug:project}/releases", response={202: jobs.Job})
def create_release(request: Request, project: Slug, body: NewRelease) -> HttpResponse:
    """For managers. Freezes the gold under a name."""
    member = access.member(request.user, project, Role.MANAGER)
    # Measured and cached now, or a retry's transaction would stay open while it was measured.
    agreement(member.project)
    queue = partial(
        releases.request,
        member.project,
        member,
        body.name,
        accepts_ill_defined=body.accept_ill_defined,
    )
    return jobs.started(request, member, queue)


@routes.get("/projects/{slug:project}/releases/{release}", response=Release)
def get_release(request: Request, project: Slug, release: Name) -> object:
    """For managers."""
    return _shown(_named(access.member(request.user, project, Role.MANAGER), release))


@routes.post("/projects/{slug:project}/releases/{release}/exports", response={202: jobs.Job})
def export_release(request: Request, project: Slug, release: Name, body: Consent) -> HttpResponse:
    """For managers. When the job is done, the zip is at `jobs/{job}/file`."""
    member = access.member(request.user, project, Role.MANAGER)
    queue = partial(files.request_release, member, _named(member, release), **dict(body))
    return jobs.started(request, member, queue)


def _named(member: Membership, name: str) -> models.Release:
    return get_object_or_404(releases.published(member.project), name=name)


def _shown(release: models.Release) -> Release:
    return Release.model_validate(release, from_attributes=True)

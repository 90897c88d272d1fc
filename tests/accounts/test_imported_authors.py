"""Someone whose answers were imported is invited into that account."""

import pytest
from django.test import Client

from annotate.domain.accounts import invitations, passwords, roles, users
from annotate.models import Invitation, Role, User
from extraction.errors import InputError
from tests.support import cast
from tests.support.pages import client_of, url

ANSWER = {"id": "d1", "annotator": "John Doe", "answer": {"meeting_city": "Lyon"}}


@pytest.fixture
def john(project, document):
    cast.upload(project, "annotations", [ANSWER])
    return project.members.get(user__name="John Doe")


def invite(manager, author):
    form = {"role": "reviewer", "author": author.pk}
    return client_of(manager).post(url(manager, "invite"), form, follow=True)


def test_the_link_gives_the_account_a_password_and_a_role_once(manager, john):
    link, spare = (invite(manager, john).context["new_link"] for _each in range(2))
    browser = Client()
    assert "too short" in browser.post(link, {"password": "short"}).text

    browser.post(link, {"name": "Another Name", "password": cast.PASSWORD})

    assert "Lyon" in browser.get(url(john, "answers")).text
    john.refresh_from_db()
    assert (john.is_active, john.role, john.user.name) == (True, "reviewer", "John Doe")
    assert "already in use" in Client().post(spare, {"password": "another-fake"}).text
    assert User.objects.get(name="John Doe").check_password(cast.PASSWORD)


@pytest.mark.parametrize("has_a_role_there", [False, True])
def test_only_a_manager_of_all_its_projects_can_hand_an_account_out(
    manager, john, has_a_role_there
):
    earlier = invite(manager, john).context["new_link"]
    other = cast.new_project(slug="other")
    other.members.create(user=john.user, role=Role.ANNOTATOR, is_active=has_a_role_there)
    roles.set_role(other, manager.user, Role.REVIEWER)

    for refused in invite(manager, john), Client().post(earlier, {"password": cast.PASSWORD}):
        assert "also belongs to another project" in refused.text
    assert User.objects.get(name="John Doe").is_unclaimed
    assert Invitation.objects.count() == 1

    roles.set_role(other, manager.user, Role.MANAGER)
    assert Client().post(earlier, {"password": cast.PASSWORD}).status_code == 302


def test_an_account_that_has_a_password_is_joined_only_by_signing_in(manager, second, john):
    users.set_password(john.user, cast.PASSWORD)
    link = invite(manager, john).context["new_link"]

    assert "password" not in Client().get(link).text
    assert "already in use" in Client().post(link, {"password": "another-fake"}).text
    assert "for another account" in client_of(second).post(link).text
    assert client_of(john).post(link, follow=True).context["member"].role == "reviewer"


def test_a_locked_account_stays_locked(manager, john):
    invitation = invitations.find(invitations.invite(manager, Role.ANNOTATOR, john.user))
    passwords.lock(john.user, users.add_user("Jane Roe", is_administrator=True))

    with pytest.raises(InputError):
        invitations.claim(invitation, cast.PASSWORD)

    assert not User.objects.get(name="John Doe").has_usable_password()


def test_only_an_author_of_this_project_can_be_named(manager, second, john):
    stranger = cast.join(cast.new_project(slug="other"), "Jane Roe", Role.MANAGER)

    assert invite(stranger, john).status_code == invite(manager, second).status_code == 404

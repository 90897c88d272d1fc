"""Invitations and resets by mail, against a real mail server."""

import pytest
from django.contrib.messages import get_messages
from django.core.mail.utils import DNS_NAME
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from annotate.domain.accounts import invitations, mail, passwords, users
from annotate.jobs import outbox
from annotate.models import Invitation, Mail, Role, User
from tests.support import cast
from tests.support.pages import client_of, url
from tests.support.sign_in import SENDER, free_port, running_mail_server, use_mail_server

ADDRESS = "john@example.org"
TWICE = {"new": "another-made-up-one", "again": "another-made-up-one"}


@pytest.fixture(autouse=True)
def inbox(db, home, settings, monkeypatch):
    monkeypatch.setattr(DNS_NAME, "_fqdn", "localhost", raising=False)
    with running_mail_server() as running:
        use_mail_server(settings, running)
        yield running


@pytest.fixture
def john(first):
    return users.add_user("John Doe", address=ADDRESS)


def invite(manager, address=ADDRESS):
    posted = {"role": "reviewer", "address": address}
    return client_of(manager).post(url(manager, "invite"), posted, follow=True)


def forget(address=ADDRESS, **request):
    return Client().post("/password/forgotten/", {"address": address}, **request)


def test_an_invitation_arrives_and_its_link_is_stored_nowhere(manager, document, inbox):
    manager.project.name = "Nóminas <b>\rBcc: jane@example.org"
    manager.project.save()

    page = invite(manager)

    (sent,), (link,) = inbox.mails, inbox.links
    assert (sent["To"], sent["From"], sent["Bcc"]) == (ADDRESS, SENDER, None)
    assert "Mary Major invites you to Nóminas <b> Bcc:" in sent["Subject"]
    assert (sent.get_content_type(), "Lyon" in sent.get_content()) == ("text/plain", False)
    assert (page.context["new_link"], "A link was sent to" in page.text) == (link, True)
    assert list(Mail.objects.values_list("sealed_body", "sealed_link")) == [("", "")]


def test_the_address_of_an_invitation_counts_only_once_whoever_joined_confirms_it(manager, inbox):
    invite(manager)
    browser, typed = Client(), {"name": "John Doe", "password": cast.PASSWORD}

    browser.post(inbox.links[0], typed | {"keeps_address": "on"})

    Client().post(inbox.links[0])
    assert User.objects.get(name="John Doe").email == ""
    browser.post(inbox.links[0])
    assert User.objects.get(name="John Doe").email == ADDRESS


def test_a_failed_invitation_says_why_can_be_copied_and_can_be_sent_again(manager, inbox):
    inbox.refusal = "550 No such mailbox"
    link = invite(manager).context["new_link"]
    other = cast.join(manager.project, "Richard Roe", Role.MANAGER)

    own, others = (client_of(each).get(url(each, "team")).text for each in (manager, other))

    assert "was not sent: 550 No such mailbox" in own
    assert (link in own, link in others) == (True, False)
    assert link.split("/")[-2] not in str(list(Mail.objects.values()))
    inbox.refusal = None
    for _press in range(2):
        client_of(manager).post(url(manager, "resend", Invitation.objects.get().pk))
    assert (len(inbox.mails), inbox.links) == (1, [link])


@pytest.mark.parametrize(
    ("changed", "reason"),
    [
        ({"EMAIL_PORT": free_port}, "Connection refused"),
        ({"EMAIL_USE_TLS": lambda: True}, "STARTTLS extension not supported"),
    ],
    ids=["down", "no encryption"],
)
def test_a_server_that_cannot_be_used_gets_nothing(manager, inbox, settings, changed, reason):
    for name, value in changed.items():
        setattr(settings, name, value())

    assert reason in invite(manager).text
    assert inbox.mails == []


@pytest.mark.parametrize("typed", ["john", "john@example.org, jane@example.org"])
def test_a_mistyped_address_invites_nobody(manager, typed):
    assert "is not one mail address" in invite(manager, typed).text
    assert not Invitation.objects.exists()


def test_a_mail_is_sent_once_and_again_only_if_its_worker_died(manager, inbox):
    queued = mail.invitation(invitations.invite(manager, Role.REVIEWER), ADDRESS)
    Mail.objects.update(state=Mail.State.SENDING)
    outbox.send(queued.pk)
    assert (outbox.to_resend(), inbox.mails) == ([], [])

    Mail.objects.update(lease_ends_at=timezone.now())
    for mail_id in outbox.to_resend() * 2:
        outbox.send(mail_id)

    assert (len(inbox.mails), outbox.to_resend()) == (1, [])


def test_a_mail_restored_under_another_key_fails_in_the_open(manager, inbox, settings):
    queued = mail.invitation(invitations.invite(manager, Role.REVIEWER), ADDRESS)
    settings.SECRET_KEY = "another"

    outbox.send(queued.pk)

    assert (Mail.objects.get().state, inbox.mails) == ("failed", [])


def test_a_forgotten_password_is_reset_once_at_the_public_address(john, inbox, settings):
    settings.ALLOWED_HOSTS = ["testserver", "forged.example.org"]
    forget(" JOHN@example.org ", HTTP_HOST="forged.example.org")
    (link,), browser = inbox.links, Client()
    assert (inbox.mails[0]["To"], link[:18]) == (ADDRESS, "http://testserver/")

    browser.post(link, TWICE)

    assert (browser.get("/").status_code, Client().get(link).status_code) == (200, 404)
    assert User.objects.get(pk=john.pk).email == ADDRESS


def test_the_page_and_its_work_are_the_same_with_or_without_an_account(john, inbox):
    def seen(address):
        with CaptureQueriesContext(connection) as queries:
            page = forget(address)
        (notice,) = get_messages(page.wsgi_request)
        return page.url, notice.message.replace(address, ""), len(queries)

    assert seen(ADDRESS) == seen("jane@example.org")
    assert len(inbox.mails) == 1


@pytest.mark.parametrize("address", [ADDRESS, "jane@example.org"])
def test_the_sixth_request_is_refused_with_or_without_an_account(john, address):
    assert [forget(address).status_code for _each in range(5)] == [302] * 5
    assert "Too many tries" in forget(address).text


def test_accounts_that_share_an_address_get_a_link_each(john, inbox):
    users.add_user("J. Doe", password=cast.PASSWORD, address=ADDRESS)

    forget()

    assert [Client().get(link).context["owner"].name for link in inbox.links] == [
        "John Doe",
        "J. Doe",
    ]


def test_mail_does_not_unlock_an_account(john, manager, inbox):
    forget()

    passwords.lock(john, users.add_user("Mary Major", is_administrator=True))
    forget()

    assert (len(inbox.mails), Client().get(inbox.links[0]).status_code) == (1, 404)


def test_a_failed_reset_is_shown_to_administrators(john, manager, inbox):
    users.add_user("Mary Major", is_administrator=True)
    inbox.refusal = "451 Try later"

    assert "Try later" not in forget(follow=True).text
    assert "was not sent: 451 Try later" in client_of(manager).get("/accounts/").text


def test_a_new_address_counts_once_its_owner_confirms_it(first, second, inbox):
    browser, typed = client_of(first), {"address": ADDRESS, "current": cast.PASSWORD}
    assert "not your current" in browser.post("/account/address/", typed | {"current": "a"}).text

    assert "A link was sent" in browser.post("/account/address/", typed, follow=True).text
    (link,) = inbox.links
    assert client_of(second).post(link).status_code == 404
    assert not User.objects.exclude(email="").exists()
    browser.post(link)

    assert User.objects.get(email=ADDRESS) == first.user
    browser.post("/account/address/", typed | {"address": ""})
    assert not User.objects.exclude(email="").exists()


def test_with_no_mail_server_there_is_no_trace_of_mail(manager, settings):
    settings.EMAIL_HOST = ""

    assert 'name="address"' not in invite(manager).text
    assert (forget().status_code, Mail.objects.count()) == (404, 0)

"""Single sign-on, codes and mail, on a real installation that only variables set up."""

import time
from contextlib import ExitStack

import pytest
from playwright.sync_api import expect

from tests.journeys.people import Person
from tests.support.cast import PASSWORD
from tests.support.sign_in import (
    SENDER,
    code_from,
    free_port,
    running_mail_server,
    running_provider,
)

_PROVIDER = "Continue with ACME ID"


@pytest.fixture
def provider(installation):
    """Closing it takes the provider down."""
    with ExitStack() as running:
        installation.environment |= {
            "COTEJO_OIDC_ISSUER": running.enter_context(running_provider()) + "/",
            "COTEJO_OIDC_CLIENT_ID": "cotejo",
            "COTEJO_OIDC_CLIENT_SECRET": "not-a-real-secret",
            "COTEJO_OIDC_NAME": "ACME ID",
        }
        yield running


@pytest.fixture
def person(new_page):
    def at(link, **options):
        page = new_page(link, **options)
        # The provider's page asks for a style sheet from elsewhere.
        page.route("https://**", lambda route: route.abort())
        page.goto(link)
        return Person(page)

    return at


def through_provider(person, subject):
    person.press(_PROVIDER)
    person.page.get_by_placeholder("sub").fill(subject)
    person.page.get_by_role("button", name="Authorize").click()


def invite(manager, address=None):
    manager.go("Team")
    if address:
        manager.page.get_by_label("and mail it to").fill(address)
    manager.press("Make a link")
    return manager.page.locator("#new-link").input_value()


def sign_out(person):
    person.page.get_by_role("button", name="Sign out").click()
    person.is_at("Sign in")


def test_a_team_without_passwords_and_every_way_that_signing_in_can_fail(
    provider, installation, person
):
    installation.environment["COTEJO_PASSWORD_SIGN_IN"] = "false"
    installation.serve()
    mary = person(installation.administrator_link())
    expect(mary.page.get_by_label("Password")).to_have_count(0)
    through_provider(mary, "mary@example.org")
    mary.page.get_by_label("Name").fill("Mary Major")
    mary.press("Create account")
    mary.create_project("ACME", template="meeting")

    john = person(installation.url, expects_outage=True)
    through_provider(john, "john")
    john.is_at("john@example.org has no account here")
    john.page.goto(invite(mary))
    through_provider(john, "john")
    john.main.get_by_role("button", name="Create account").dblclick()
    john.is_at("ACME")
    sign_out(john)

    john.press(_PROVIDER)
    john.page.get_by_role("button", name="Deny").click()
    john.is_at("ACME ID did not sign you in")
    john.follow("Go back")
    john.press(_PROVIDER)
    john.page.get_by_placeholder("sub").wait_for()
    john.page.go_back()
    john.press(_PROVIDER)
    john.page.get_by_placeholder("sub").fill("john")
    installation.sql("UPDATE django_session SET expire_date = '2000-01-01'")
    john.page.get_by_role("button", name="Authorize").click()
    john.is_at("This sign-in has expired")

    mary.page.goto(f"{installation.url}/accounts/")
    through_provider(mary, "mary@example.org")
    mary.row("John Doe").get_by_role("link", name="Lock").click()
    mary.press("Lock the account")
    expect(mary.row("John Doe")).to_contain_text("locked")
    john.follow("Go back")
    through_provider(john, "john")
    john.is_at("Your account is locked")

    provider.close()
    john.follow("Go back")
    john.press(_PROVIDER)
    john.is_at("ACME ID is not answering")
    way_back = installation.run("user", "sign-in-link", "Mary Major").stdout.strip()
    john.page.goto(installation.url + way_back)
    john.press("Sign in")
    john.follow("Accounts")
    expect(john.row("Mary Major administrator")).to_contain_text("ACME ID: mary@example.org")


def test_someone_is_invited_by_mail_adds_a_code_forgets_the_password_and_links_the_account(
    provider, installation, person
):
    def arrived(count):
        deadline = time.monotonic() + 30
        while len(inbox.mails) < count and time.monotonic() < deadline:
            time.sleep(0.05)
        return inbox.links[0]

    def type_in(**values):
        for label, value in values.items():
            john.page.get_by_label(label.replace("_", " "), exact=True).fill(value)

    with running_mail_server() as inbox:
        installation.environment |= {
            "COTEJO_URL": f"http://127.0.0.1:{(port := free_port())}",
            "COTEJO_SMTP_URL": f"smtp+plain://127.0.0.1:{inbox.port}",
            "COTEJO_MAIL_FROM": SENDER,
        }
        installation.serve(port)
        link = installation.administrator_link()
        mary = person(link).sign_up(link, "Mary Major")
        mary.create_project("ACME", template="meeting")
        inbox.refusal = "451 Try later"
        link = invite(mary, "john@example.org")
        mary.sees("The mail to john@example.org was not sent: 451 Try later")
        expect(mary.page.get_by_label("Invitation link")).to_have_value(link)
        inbox.refusal = None
        mary.press("Try again")
        mary.sees("A link was sent to john@example.org")

        john = person(arrived(1))
        type_in(Name="John Doe", Password=PASSWORD)
        john.press("Create account")
        john.page.goto(arrived(2))
        john.press("Confirm")
        john.follow("Turn it on…")
        secret = john.page.locator("#key").inner_text()
        type_in(Current_password=PASSWORD, Code=code_from(secret))
        john.main.get_by_role("button", name="Turn it on").dblclick()
        spare = john.page.get_by_label("Keep these").input_value().split()
        sign_out(john)

        john.follow("Forgotten your password?")
        type_in(Mail_address="john@example.org")
        john.press("Send me a link")
        john.sees("a link is on its way")
        john.page.goto(arrived(3))
    new = "another-made-up-one"
    type_in(New_password=new, Code=spare[0], **{"New password, again": new})
    john.press("Save")
    sign_out(john)

    type_in(Name="John Doe", Password=new)
    john.press("Sign in")
    type_in(Code=code_from(secret, 1))
    john.press("Sign in")
    john.page.get_by_role("link", name="John Doe").click()
    john.sees("Recovery codes left: 9")
    through_provider(john, "john")
    type_in(Current_password=new, Code=spare[1])
    john.press("Link")
    john.sees("You sign in with ACME ID as john@example.org")

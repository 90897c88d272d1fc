"""Commands that manage accounts."""

import sys
from typing import Annotated, Literal

import typer
from typer import Argument, Option

from annotate.commands.common import terminal
from annotate.commands.common.installation import open_installation
from extraction.errors import InputError

app = typer.Typer(name="user", help="Manage accounts.", no_args_is_help=True)


@app.command("add")
def add_user(
    name: Annotated[str, Argument(help="The name to sign in with.")],
    project: Annotated[str | None, Option(metavar="SLUG", help="A project to join.")] = None,
    role: Annotated[
        Literal["annotator", "reviewer", "manager"] | None,
        Option(help="The role in that project. A newcomer is an annotator by default."),
    ] = None,
    password_stdin: Annotated[
        bool, Option("--password-stdin", help="Read the password from standard input.")
    ] = False,
    administrator: Annotated[
        bool, Option("--administrator", help="May create projects, and manages all of them.")
    ] = False,
    email: Annotated[
        str | None, Option(metavar="ADDRESS", help="Where a link to reset the password is mailed.")
    ] = None,
) -> None:
    """Create an account, or give an existing one a password or a role."""
    if role and not project:
        raise InputError("--role needs --project.")
    open_installation()
    from django.conf import settings

    from annotate.domain.accounts import identities, users
    from annotate.domain.projects.configuration import project_named
    from annotate.models import Role

    joined = project_named(project) if project else None
    present = users.role_of(name, joined) if joined else None
    given = Role(role or (Role.MANAGER if administrator else present) or Role.ANNOTATOR)
    user = users.add_user(
        name,
        password=_read_password() if password_stdin else None,
        address=email,
        project=joined,
        role=given,
        is_administrator=administrator,
    )
    place = f", as {given} in {project}" if project else ""
    terminal.say(f"{user.name} has an account{place}.")
    if identities.able_to_sign_in().contains(user):
        return
    if settings.PASSWORD_SIGN_IN:
        terminal.note("It cannot sign in until you run this again with --password-stdin.")
    else:
        terminal.note("Passwords are turned off, so it needs a reset link from an administrator.")


@app.command("sign-in-link")
def sign_in_link(name: Annotated[str, Argument(help="The account to sign in to.")]) -> None:
    """Print a link that signs in once, with no password, code or provider."""
    open_installation()
    from django.conf import settings
    from django.urls import reverse

    from annotate.domain.accounts import recovery

    user, token = recovery.sign_in_token(name)
    terminal.say(settings.PUBLIC_URL + reverse("sign-in-once", args=[user.pk, token]))
    if not settings.PUBLIC_URL:
        terminal.note("Put the server's address in front of it.")


def _read_password() -> str:
    """A password that a browser could not send would lock its owner out."""
    line = sys.stdin.buffer.readline().decode("utf-8-sig", "replace").rstrip("\r\n")
    if "\0" in line or "\ufffd" in line:
        raise InputError("The password on standard input is not UTF-8 text.")
    return line

"""Take a person's access away. All that they answered, decided and reviewed still counts."""

from django.utils import timezone

from annotate.models import Event, Membership, Seat
from annotate.workflow import accounts, assignment, events, seating
from annotate.workflow.settling import settle
from annotate.workflow.transactions import editing_many, lock_project, writing


def remove(manager: Membership, member: Membership) -> None:
    project = manager.project
    with writing():
        lock_project(project)
        accounts.stand_down(project, member.user)
        present = project.members.filter(pk=member.pk, is_active=True)
        if present.update(is_active=False, removed_at=timezone.now()):
            events.record(project, manager, Event.Kind.REMOVAL, member.user.name)
    # Apart, since someone who is being handed a document locks their own row first.
    assignment.take_back(project, member.seats.all())
    _let_answers_stand(member)


def _let_answers_stand(member: Membership) -> None:
    """A document that was sent back to them would otherwise wait for ever."""
    returned = member.seats.filter(state=Seat.State.RETURNED).values_list("document", flat=True)
    with editing_many(member.project, list(returned)) as locked:
        for record in locked:
            seating.take_seat(record, member.pk, Seat.State.ANSWERED)
        settle(member.project, *locked)

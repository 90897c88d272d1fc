"""Tell an erased document's pages from pages that never were."""

from collections.abc import Mapping

from annotate.models import Event, Project, Seat


def explains(project: Project, route_arguments: Mapping[str, int]) -> bool:
    """An erasure keeps no row of its document, so a wrong number in an address looks the same."""
    if "seat_id" in route_arguments:
        is_there = Seat.objects.filter(
            member__project=project, pk=route_arguments["seat_id"]
        ).exists()
    elif "document_id" in route_arguments:
        is_there = project.documents.filter(pk=route_arguments["document_id"]).exists()
    else:
        return False
    return not is_there and project.events.filter(kind=Event.Kind.ERASURE).exists()

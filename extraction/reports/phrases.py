"""Figures in words."""

from collections.abc import Mapping

from extraction.contract.contract import Contract
from extraction.errors import shorten
from extraction.language import _
from extraction.reports.outline import Text
from extraction.statistics import Rate


def percent(share: float) -> str:
    """Rounded, but never to a 0% or 100% that is not true."""
    whole = round(share * 100)
    return f"{min(max(whole, 1), 99) if 1e-9 < share < 1 - 1e-9 else whole}%"


def counts(rate: Rate) -> str:
    return _("%(passed)d of %(of)d") % {"passed": rate.passed, "of": rate.of}


def share(rate: Rate) -> str:
    return _("not measured") if rate.share is None else percent(rate.share)


def interval(rate: Rate) -> str:
    if rate.interval is None:
        return _("not measured")
    low, high = map(percent, rate.interval)
    return _("%(low)s to %(high)s") % {"low": low, "high": high}


def interval_heading() -> str:
    return _("%(level)s interval") % {"level": "95%"}


def figure(rate: Rate, filters: Mapping[str, str] | None = None) -> Text:
    return Text(counts(rate), filters, "number")


def field_label(contract: Contract, path: str) -> str:
    field = contract.root.children.get(path)
    return shorten(field.label if field else path)

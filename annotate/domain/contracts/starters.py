"""Contracts to start a project from. The demo uses them too."""

from pathlib import Path

from django.utils.translation import gettext_lazy as _

from extraction.contract.contract import Contract

# Users name these files in commands, so the folder must not move.
_FOLDER = Path(__file__).parents[2] / "starter_contracts"

STARTERS = {
    "meeting": _("Meeting city: one field, with a catalogue"),
    "payslip": _("Payslip: six fields, with checks on the sums"),
    "receipt": _("Shop receipt: a company, a date, an address and a total"),
    "order": _("Purchase order: a nested buyer and a table of items"),
}


def starter(name: str) -> Contract:
    return Contract.load(_FOLDER / f"{name}.yaml")

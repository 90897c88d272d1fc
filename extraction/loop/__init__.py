"""Run an extraction in a bounded loop. Only the names below are public."""

from extraction.loop.api import extract
from extraction.loop.script import Call, Cut, Script
from extraction.loop.server import Server
from extraction.loop.settings import Settings
from extraction.loop.steps import Outcome, Step

__all__ = ["Call", "Cut", "Outcome", "Script", "Server", "Settings", "Step", "extract"]

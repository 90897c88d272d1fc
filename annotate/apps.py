from django.apps import AppConfig
from django.utils.translation import gettext

from extraction import language


class AnnotateConfig(AppConfig):
    name = "annotate"

    def ready(self) -> None:
        language.translate_with(gettext)

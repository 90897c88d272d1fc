from django.urls import path

from annotate.views import history, keeping

in_project = [
    path("settings/archive/", keeping.archive, name="archive"),
    path("settings/unarchive/", keeping.unarchive, name="unarchive"),
    path("team/<int:member_id>/remove/", keeping.remove_member, name="remove-member"),
    path("documents/<int:document_id>/erase/", keeping.erase, name="erase"),
    path("history/", history.entries, name="history"),
    path("history/export/", history.export, name="export-history"),
]

from django.urls import URLPattern, path

from annotate.views import originals

_ORIGINAL = "documents/<int:document_id>/original/"

in_project = [
    path("data/originals/", originals.upload, name="upload-originals"),
    path(_ORIGINAL, originals.download, name="original"),
    path(_ORIGINAL + "<int:number>/", originals.page_picture, name="original-page"),
]
elsewhere: list[URLPattern] = []

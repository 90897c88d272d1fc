from django.urls import path

from annotate.views import data

in_project = [
    path("data/", data.data, name="data"),
    path("data/upload/<slug:kind>/", data.upload, name="upload"),
    path("data/export/<slug:kind>/", data.export, name="export"),
    path("data/jobs/<int:job_id>/", data.job, name="job"),
    path("data/jobs/<int:job_id>/valid-lines/", data.import_valid_lines, name="valid-lines"),
    path("data/jobs/<int:job_id>/retry/", data.retry, name="retry"),
    path("data/jobs/<int:job_id>/download/", data.download, name="download"),
]

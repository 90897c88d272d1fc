from django.urls import path

from annotate.views import extracting, model_servers

in_project = [
    path("runs/new/", extracting.new_run, name="new-run"),
    path("runs/registries/", model_servers.registry_list, name="registries"),
    path("runs/<int:run_id>/copy/", extracting.new_run, name="copy-run"),
    path("runs/<int:run_id>/steer/", extracting.steer, name="steer-run"),
    path("runs/<int:run_id>/journal/", extracting.progress, name="progress"),
    path("runs/<int:run_id>/journal/<int:document_id>/", extracting.journal, name="journal"),
]
elsewhere = [
    path("model-servers/", model_servers.server_list, name="model-servers"),
    path("model-servers/<int:server_id>/", model_servers.server_list, name="model-server"),
]

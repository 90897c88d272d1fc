from django.urls import path

from annotate.views import comparing, holding_out, reviewing, runs, variants

_VERDICT = "runs/<int:run_id>/verdicts/<int:document_id>/"
_TWO_RUNS = "runs/<int:run_id>/compare/<int:later_id>/"

in_project = [
    path("runs/", runs.run_list, name="runs"),
    path("runs/compare/", comparing.pick, name="compare"),
    path("runs/held-out/", holding_out.split, name="split"),
    path("runs/suspects/", reviewing.suspect_list, name="suspects"),
    path("runs/variants/", variants.variant_list, name="variants"),
    path("runs/variants.jsonl", variants.download, name="variants-file"),
    path("runs/variants/<int:variant_id>/", variants.check, name="variant"),
    path("runs/<int:run_id>/", runs.report, name="run"),
    path("runs/<int:run_id>/pin/", runs.pin, name="pin"),
    path("runs/<int:run_id>/loosen/", runs.loosen, name="loosen"),
    path("runs/<int:run_id>/held-out/", holding_out.report, name="held-out"),
    path("runs/<int:run_id>/variants/<int:variant_id>/", variants.flip, name="flip"),
    path("runs/<int:run_id>/verdicts/", reviewing.verdict_list, name="verdicts"),
    path("runs/<int:run_id>/verdicts/export/", reviewing.export, name="export-verdicts"),
    path(_VERDICT, reviewing.review, name="review"),
    path(f"{_VERDICT}open/", holding_out.open_anyway, name="open"),
    path(f"{_VERDICT}alias/", reviewing.alias, name="alias"),
    path(_TWO_RUNS, comparing.comparison, name="comparison"),
    path(f"{_TWO_RUNS}documents/", comparing.changes, name="changes"),
    path(f"{_TWO_RUNS}documents/<int:document_id>/", comparing.pair, name="pair"),
]

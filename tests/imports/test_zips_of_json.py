import io
import zipfile

import pytest

from extraction.files.findings import InvalidFilesError
from tests.support.pages import client_of, url
from tests.support.steps import import_bytes


def test_a_faulty_zip_is_spoken_of_as_files(project, manager, document):
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        archive.writestr("d1.json", '{"meeting_city": "Lyon"}')
        archive.writestr("d2.json", "{")

    with pytest.raises(InvalidFilesError, match=r"d2\.json"):
        import_bytes(project, "references", content.getvalue())
    import_bytes(project, "references", content.getvalue(), skip_invalid=True)

    project.jobs.update(requester=manager)
    skipped, refused = (
        client_of(manager).get(url(manager, "job", job.pk)).text
        for job in project.jobs.order_by("-pk")[:2]
    )
    assert "Import the readable files only" in refused
    assert "Files left out: 1." in skipped

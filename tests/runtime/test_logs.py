import logging
import sys

import pytest
from django.db import DatabaseError, connection, transaction

from annotate.runtime import logs

PRIVATE = "John Doe earns 3,753.95"


@pytest.mark.parametrize("formatter", [logs.Text, logs.Json])
def test_a_traceback_names_each_error_and_quotes_none(db, formatter):
    try:
        try:
            with transaction.atomic():
                # PostgreSQL repeats the whole row that it refuses.
                statement = "INSERT INTO annotate_attempt (network) VALUES (%s)"
                connection.cursor().execute(statement, [PRIVATE])
        except DatabaseError:
            float(PRIVATE)
    except ValueError:
        details = {
            "msg": "Failed: %s",
            "args": ("/password/1/secret/",),
            "exc_info": sys.exc_info(),
        }

    line = formatter().format(logging.makeLogRecord(details))

    assert all(kept in line for kept in ("ValueError", "IntegrityError", "float(PRIVATE)"))
    assert ("John Doe" in line, "secret" in line) == (False, False)

"""The real settings, in a throw-away home, on the database that COTEJO_TEST_* names."""

import atexit
import os
import shutil
import tempfile
import uuid

_home = tempfile.mkdtemp(prefix="cotejo-tests-")
atexit.register(shutil.rmtree, _home, ignore_errors=True)

# A developer's own installation must never be touched by a test.
for _name in ("COTEJO_URL", "COTEJO_DATABASE_URL", "COTEJO_REDIS_URL", "COTEJO_LOG_FORMAT"):
    os.environ[_name] = os.environ.get(_name.replace("COTEJO_", "COTEJO_TEST_"), "")
_OUTSIDE = tuple(f"COTEJO_{part}" for part in ("MODEL", "OIDC", "PASSWORD", "SMTP", "MAIL"))
for _name in [name for name in os.environ if name.startswith(_OUTSIDE)]:
    del os.environ[_name]
os.environ["COTEJO_HOME"] = _home
os.environ["COTEJO_REDIS_PREFIX"] = f"cotejo-tests-{uuid.uuid4().hex}:"

from annotate.settings import *  # noqa: E402, F403
from annotate.settings import DATABASES, HOME  # noqa: E402

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]

# A file, not memory, so that threads meet SQLite's real locking.
_is_sqlite = "sqlite" in DATABASES["default"]["ENGINE"]
DATABASES["default"]["TEST"] = {
    "NAME": str(HOME / "test.sqlite3") if _is_sqlite else f"cotejo_test_{uuid.uuid4().hex}"
}


# No test cuts the power, so none waits for a commit to reach the disk.
if _is_sqlite:
    DATABASES["default"]["OPTIONS"]["init_command"] += "; PRAGMA synchronous=OFF"
else:
    DATABASES["default"]["OPTIONS"].setdefault("options", "-c synchronous_commit=off")

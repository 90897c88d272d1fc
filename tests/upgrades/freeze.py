"""Save a full installation, which every later version must open. Run it once for each release:

python -m tests.upgrades.freeze
"""

import os
import sys
import tempfile
from importlib.metadata import version
from pathlib import Path

from annotate.commands.common.installation import open_installation

FOLDER = Path(__file__).parent / "installations"


def save(path):
    from annotate.domain.retention.backups.backup import save_backup
    from tests.support import full_installation

    full_installation.build()
    path.parent.mkdir(exist_ok=True)
    save_backup(path)
    return path


def main():
    path = FOLDER / f"{version('cotejo')}.zip"
    if path.exists():
        sys.exit(f"{path} is frozen already.")
    with tempfile.TemporaryDirectory() as home:
        for name in [name for name in os.environ if name.startswith("COTEJO_")]:
            del os.environ[name]
        os.environ["COTEJO_HOME"] = home
        open_installation()
        print(f"Saved {save(path)}.")


if __name__ == "__main__":
    main()

"""What a file of labels says nothing about, though the contract asks for it."""

from contextlib import suppress

from extraction.contract.contract import Contract
from extraction.files.findings import Findings
from extraction.files.source import Source
from extraction.files.targets import Wanted
from extraction.subfields import parts_by_path, presence


def never_given(source: Source, contract: Contract, wanted: Wanted) -> list[str]:
    """The paths that no line has a key for, though it has the object that would hold one."""
    missing = dict.fromkeys(parts_by_path(contract.root))
    expected = {field.name for field in contract.fields}
    for _number, line in source.lines(wanted, Findings.unheard()):
        # Faulty lines are reported when they are read.
        with suppress(TypeError):
            for key in ("answer", "ambiguous", "unlisted"):
                for name in line.get(key) or ():
                    if wanted.leaves_out(name) or not (field := wanted.field(name)):
                        continue
                    missing.pop(field.path, None)
                    value = line[key][name] if key == "answer" else None
                    for path, is_given in presence(field, value):
                        expected.add(path)
                        if is_given:
                            missing.pop(path, None)
        if not missing:
            break
    return [path for path in missing if path in expected]

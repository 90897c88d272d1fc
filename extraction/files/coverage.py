"""Find the contract's fields that a file of labels never mentions."""

from contextlib import suppress

from extraction.contract.contract import Contract
from extraction.files.findings import Findings
from extraction.files.source import Source
from extraction.files.targets import ReadPlan
from extraction.subfields import parts_by_path, presence


def missing_paths(source: Source, contract: Contract, plan: ReadPlan) -> list[str]:
    """The paths that no line has a key for, although some line has their parent object."""
    missing = dict.fromkeys(parts_by_path(contract.root))
    expected = {field.name for field in contract.fields}
    for _number, line in source.lines(plan, Findings.silent()):
        # Faulty lines are reported when they are read.
        with suppress(TypeError):
            for key in ("answer", "ambiguous", "unlisted"):
                for name in line.get(key) or ():
                    if plan.leaves_out(name) or not (field := plan.field(name)):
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

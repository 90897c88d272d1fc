"""Which document a task is about. Its number alone never says: other projects have it too."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from functools import cached_property
from unicodedata import normalize

from extraction.errors import InputError, shorten
from extraction.files.label_studio.addresses import Address, as_uploaded
from extraction.files.targets import listed
from extraction.jsontext import Json, display
from extraction.language import _


class KnownDocuments:
    """Each document's id and the digest of its text, or None if its text is not at hand."""

    def __init__(
        self,
        digests: Iterable[tuple[str, str | None]],
        digest_of: Callable[[str], str] = str,
        *,
        are_all: bool = True,
    ) -> None:
        self.digests, self.are_all = dict(digests), are_all
        self._digest_of = digest_of

    def with_more(self, texts: Iterable[tuple[str, str]]) -> "KnownDocuments":
        more = {key: self._digest_of(text) for key, text in texts}
        return KnownDocuments((more | self.digests).items(), self._digest_of, are_all=self.are_all)

    def with_text(self, text: str) -> dict[str, str]:
        """From their ids to the text as they have it. Saving a file can change its line ends."""
        plain = text.replace("\r\n", "\n")
        forms = dict.fromkeys([text, plain, plain.replace("\n", "\r\n"), text.strip(), text + "\n"])
        return {key: form for form in forms for key in self._by_text.get(self._digest_of(form), ())}

    def of_file(self, address: Address) -> list[str]:
        """Those whose ids end as the address does, with the most folders in common."""
        if not address.path.name:
            return []
        for path in address.path, address.path.with_suffix(""):
            keys = self._by_name.get(as_uploaded(path.name), [])
            if not address.is_upload:
                fits = {key: _fit(path.parts, normalize("NFC", key).split("/")) for key in keys}
                best = max(fits.values(), default=0)
                keys = [key for key, fit in fits.items() if fit and fit == best]
            if keys:
                return keys
        return []

    def only_one_of(self, address: Address) -> str:
        keys = self.of_file(address)
        if not keys:
            raise InputError(_no_file(address))
        if len(keys) > 1:
            names = {"address": shorten(address.place, 120), "names": listed(keys[:5])}
            raise InputError(_("“%(address)s” could be any of the documents %(names)s") % names)
        return keys[0]

    @cached_property
    def _by_text(self) -> dict[str | None, list[str]]:
        return _grouped((digest, key) for key, digest in self.digests.items())

    @cached_property
    def _by_name(self) -> dict[str | None, list[str]]:
        return _grouped((as_uploaded(key.rpartition("/")[2]), key) for key in self.digests)


def _grouped(pairs: Iterable[tuple[str | None, str]]) -> dict[str | None, list[str]]:
    groups: dict[str | None, list[str]] = {}
    for shared, key in pairs:
        groups.setdefault(shared, []).append(key)
    return groups


def _fit(path: tuple[str, ...], key: list[str]) -> int:
    """Either may have more folders in front, but may/a is never june/a."""
    common = min(len(path), len(key))
    return 2 * common + (len(path) == len(key)) if list(path[-common:]) == key[-common:] else 0


@dataclass(frozen=True)
class Clues:
    """What a task says of its document."""

    number: Json
    # An id from the task's data, and whether the user said that it is the id.
    own_id: Json
    is_chosen: bool
    text: str | None
    address: Address | None
    # Where it is not known which of the data is the text.
    possible_texts: list[str]


class Matcher:
    def __init__(
        self,
        known: KnownDocuments | None,
        addresses: Collection[Address],
        numbered_texts: Collection[tuple[str, int]],
    ) -> None:
        self._known = known if known and known.digests else None
        self._addresses, self._numbered_texts = addresses, numbered_texts
        self._texts: dict[str, int] = {}

    def document_of(self, task: Clues, *, may_be_new: bool) -> tuple[Json, str | None]:
        """Its id and text. Raises if it could be another's, or if it must be known and is not."""
        if self._known and (found := self._find(task, self._known)):
            return found
        key = self._default_id(task)
        if self._known and task.own_id is None:
            # A number or a file's name can belong to a document that the task is not about.
            is_taken = self._known.digests.get(display(key)) is not None
            if is_taken or (self._known.are_all and not may_be_new):
                raise InputError(_not_found(task, display(key) if is_taken else ""))
        is_named = task.text is not None and key is not None
        if is_named and self._texts.setdefault(display(key), hash(task.text)) != hash(task.text):
            cause = _("has the id “%(id)s” of an earlier task, but another text")
            raise InputError(cause % {"id": shorten(display(key))})
        return key, task.text

    def _default_id(self, task: Clues) -> Json:
        if task.own_id is not None:
            return task.own_id
        if not (address := task.address):
            return task.number
        if self._stems[address.path.stem] == 1:
            return address.path.stem
        path = str(address.path).removesuffix(address.path.suffix)
        return path if self._paths[path] == 1 else address.place

    def _find(self, task: Clues, known: KnownDocuments) -> tuple[Json, str | None] | None:
        own = None if task.own_id is None else display(task.own_id)
        files = known.of_file(task.address) if task.address and not task.is_chosen else []
        if own in known.digests and own is not None:
            if files and own not in files:
                cause = _(
                    "has the id “%(id)s”, but its file is that of the document “%(other)s”. "
                    "Leave out the one that does not name the document (--column NAME=)."
                )
                raise InputError(cause % {"id": own, "other": files[0]})
            if task.text is None or known.digests[own] is None:
                return own, task.text
            if (text := known.with_text(task.text).get(own)) is None:
                cause = _(
                    "“%(id)s” is already there with a different text. If it is the same document "
                    "all the same, leave the task's text out (--column NAME=)."
                )
                raise InputError(cause % {"id": own})
            return own, text
        if files and task.address:
            return self._unclaimed(task.address, known.only_one_of(task.address)), None
        if own is not None:
            return None
        texts = task.possible_texts if task.text is None else [task.text]
        found = {key: form for text in texts for key, form in known.with_text(text).items()}
        if (number := display(task.number)) in found:
            return number, found[number]
        # A document with the number and the text of another task is that task's.
        taken = {k for k in found for text in texts if (k, hash(text)) in self._numbered_texts}
        found = {key: form for key, form in found.items() if key not in taken}
        if len(found) > 1:
            cause = _(
                "could be any of the documents %(names)s, which have its text. Name the data "
                "that holds the id (--column NAME=id)."
            )
            raise InputError(cause % {"names": listed(list(found)[:5])})
        return next(iter(found.items()), None)

    def _unclaimed(self, address: Address, key: str) -> str:
        if self._claims[key] > 1:
            names = {"address": shorten(address.place, 120), "names": listed([key])}
            cause = _("“%(address)s” and another task's file could both be the document %(names)s")
            raise InputError(cause % names)
        return key

    @cached_property
    def _claims(self) -> Counter[str]:
        assert self._known
        found = map(self._known.of_file, self._addresses)
        return Counter(keys[0] for keys in found if len(keys) == 1)

    @cached_property
    def _stems(self) -> Counter[str]:
        return Counter(address.path.stem for address in self._addresses)

    @cached_property
    def _paths(self) -> Counter[str]:
        return Counter(str(a.path).removesuffix(a.path.suffix) for a in self._addresses)


def _no_file(address: Address) -> str:
    cause = _("no document was made from the file “%(name)s”; import the files first")
    return cause % {"name": shorten(str(address.path), 120)}


def _not_found(task: Clues, taken: str) -> str:
    if task.address:
        return _no_file(task.address)
    if taken and task.text is not None:
        cause = _(
            "is task %(id)s, and the document “%(id)s” has a different text. Name the data that "
            "holds the id (--column NAME=id)."
        )
        return cause % {"id": taken}
    return _(
        "no document has this task's text. Import the documents first, or name the data that "
        "holds the id (--column NAME=id)."
    )

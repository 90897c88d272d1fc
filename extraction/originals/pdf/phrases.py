"""Join letters into words, and words into phrases."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from itertools import groupby, pairwise

from extraction.originals import bidi, symbols
from extraction.originals.pdf.letters import Letter
from extraction.originals.words import COLUMN_GAP, DIRECTION_STEP, Phrase, Place, Word, lines_of

# Distances, as multiples of the text's height.
_WORD_GAP = 0.2
# Arabic has narrow spaces, and letters that overhang them.
_ARABIC_WORD_GAP = 0.13
_TOUCHING = 0.05
_RAISED = 0.2
# How far from a vowel point, in the file's order, its letter is looked for.
_MARK_REACH = 30
_SHAPED = re.compile("[\ufb1d-\ufdff\ufe70-\ufefc]+")


def phrases_of(letters: list[Letter]) -> list[Phrase]:
    directions = defaultdict(list)
    for letter in letters:
        directions[letter.run.direction].append(letter)
    phrases = []
    for direction, same in directions.items():
        angle, text = direction * DIRECTION_STEP, "".join(letter.text for letter in same)
        if bidi.has_right_to_left(text):
            found = _by_position(same, is_page_from_right=bidi.is_mostly_right_to_left(text))
        else:
            found = _as_drawn(_in_turn(same))
        phrases += [
            Phrase([_word(word, angle) for word in words], angle, words[0][0].order)
            for words in found
        ]
    return phrases


def _word(letters: list[Letter], angle: float) -> Word:
    text = "".join(letter.text for letter in letters)
    if any(letter.is_struck for letter in letters):
        text = symbols.joined(symbols.struck(e.text) if e.is_struck else e.text for e in letters)
    if not text.isascii():
        # Characters beyond the basic plane arrive as two halves.
        text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        text = _SHAPED.sub(lambda shaped: unicodedata.normalize("NFKC", shaped[0]), text)
    left, right = min(each.left for each in letters), max(each.right for each in letters)
    tallest = max(letters, key=lambda letter: letter.height)
    return Word(text, Place(left, right, tallest.middle, tallest.height).corners(angle))


def _in_turn(letters: list[Letter]) -> list[Letter]:
    """Without the spaces. Some files draw `1 9` first, and the point between them later."""
    letters = [letter for letter in letters if not letter.text.isspace()]
    turns = {letter.order: turn for turn, letter in enumerate(letters)}
    moved = {}
    for stretch in _stretches(letters):
        pairs = list(pairwise(stretch))
        jumps = (pair for pair in pairs if turns[pair[1].order] != turns[pair[0].order] + 1)
        if any(a.gap_to(b) < _TOUCHING for a, b in jumps) and all(map(_are_side_by_side, pairs)):
            first = min(turns[letter.order] for letter in stretch)
            for step, letter in enumerate(stretch):
                moved[letter.order] = first + step / len(stretch)
                letter.spaces = "" if step else " "
    return sorted(letters, key=lambda letter: moved.get(letter.order, turns[letter.order]))


def _stretches(letters: list[Letter]) -> list[list[Letter]]:
    """Letters of one size that stand together on one line, from the left."""
    lines = defaultdict(list)
    for letter in letters:
        lines[round(letter.middle), round(letter.height)].append(letter)
    stretches: list[list[Letter]] = []
    for line in lines.values():
        end = None
        for letter in sorted(line, key=lambda letter: letter.left):
            if end is None or letter.left - end > _WORD_GAP * letter.height:
                stretches.append([])
            stretches[-1].append(letter)
            end = letter.right
    return stretches


def _are_side_by_side(pair: tuple[Letter, Letter]) -> bool:
    """Not an accent on its letter, a value typed on a blank, or a vowel written out of order."""
    if any(unicodedata.category(letter.text[0])[0] == "M" for letter in pair):
        return False
    before, letter = pair
    return before.box == letter.box or before.right - letter.left < min(e.width for e in pair) / 2


def _as_drawn(letters: list[Letter]) -> Iterator[list[list[Letter]]]:
    words: list[list[Letter]] = []
    for letter in letters:
        if words and not _follows(words[-1][-1], letter):
            yield words
            words = []
        if words and not _are_apart(words[-1][-1], letter):
            words[-1].append(letter)
        else:
            words.append([letter])
    if words:
        yield words


def _follows(before: Letter, letter: Letter) -> bool:
    # A subscript may be far from the superscript before it, and still be on the line.
    is_level = abs(before.middle - letter.middle) <= max(before.height, letter.height) / 2
    is_onward = letter.right > before.left - before.height / 2
    is_like = min(before.height, letter.height) > max(before.height, letter.height) / 2
    return (
        (is_level if is_like else before.is_level_with(letter))
        and is_onward
        and before.gap_to(letter) <= COLUMN_GAP
    )


def _are_apart(before: Letter, letter: Letter) -> bool:
    if letter.spaces == "\r\n":
        # PDFium can break the line between the digits of a superscript.
        return _rise(before, letter) > _TOUCHING or abs(before.gap_to(letter)) > _TOUCHING
    return bool(letter.spaces) or _look_apart(before, letter, _WORD_GAP)


def _narrowest_space(before: Letter, glyph: Letter) -> float:
    first, second = sorted((before, glyph), key=lambda letter: letter.order)
    if second.spaces == " " and second.order == first.order + 2:
        # PDFium inferred one, from the widths of the font's own letters.
        return 2 * _TOUCHING
    if before.box == before.ink or glyph.box == glyph.ink:
        # Its box leaves out the room around it.
        return 1.2 * _WORD_GAP
    return _ARABIC_WORD_GAP if unicodedata.bidirectional(glyph.text[0]) == "AL" else _WORD_GAP


def _look_apart(before: Letter, letter: Letter, space: float) -> bool:
    # Raised cents, or a footnote's number, are not more digits of the figure before them.
    is_raised = (before.text + letter.text).isdigit() and _rise(before, letter) > _RAISED
    return is_raised or before.gap_to(letter) > space


def _rise(before: Letter, letter: Letter) -> float:
    return abs(before.middle - letter.middle) / (letter.height or 1)


def _by_position(
    letters: list[Letter], *, is_page_from_right: bool
) -> Iterator[list[list[Letter]]]:
    """PDFium reorders Arabic and Hebrew only in part, so only a letter's place can be trusted."""
    for line in lines_of(_with_marks(_glyphs(letters))):
        for glyphs in _spaced(line):
            texts = [glyph.text if glyph else " " for glyph in glyphs]
            words: list[list[Letter]] = [[]]
            for index, text in bidi.reading_order(texts, is_page_from_right=is_page_from_right):
                if glyph := glyphs[index]:
                    glyph.text = text
                    words[-1].append(glyph)
                else:
                    words.append([])
            yield words


def _spaced(line: list[Letter]) -> Iterator[list[Letter | None]]:
    """Each phrase's glyphs, with None for a space."""
    glyphs: list[Letter | None] = []
    before, has_space = None, False
    for glyph in line:
        if glyph.text.isspace():
            has_space = True
            continue
        if before and before.gap_to(glyph) > COLUMN_GAP:
            yield glyphs
            glyphs = []
        elif before and (has_space or _look_apart(before, glyph, _narrowest_space(before, glyph))):
            glyphs.append(None)
        glyphs.append(glyph)
        before, has_space = glyph, False
    if glyphs:
        yield glyphs


def _glyphs(letters: list[Letter]) -> list[Letter]:
    """The letters of a ligature share one box, and PDFium usually gives them backwards."""
    glyphs = []
    for _box, same in groupby(letters, key=lambda letter: letter.box):
        glyph, *rest = same
        text = glyph.text + "".join(letter.text for letter in rest)
        is_forwards = text in _ligatures() and text[::-1] not in _ligatures()
        glyph.text = text[::-1] if bidi.has_right_to_left(text) and not is_forwards else text
        glyph.text = glyph.text.strip() or " "
        glyphs.append(glyph)
    return glyphs


@cache
def _ligatures() -> set[str]:
    return {unicodedata.normalize("NFKC", chr(code)) for code in range(0xFB1D, 0xFEFD)}


def _with_marks(glyphs: list[Letter]) -> list[Letter]:
    """Each vowel point joins the letter that it is written over or under."""
    is_mark = [all(unicodedata.category(c) == "Mn" for c in glyph.text) for glyph in glyphs]
    for index, mark in enumerate(glyphs):
        if is_mark[index]:
            near = range(max(0, index - _MARK_REACH), min(len(glyphs), index + _MARK_REACH))
            bases = [glyphs[i] for i in near if not is_mark[i] and glyphs[i].text != " "]
            if len(own := [base for base in bases if base.run is mark.run]) == 1:
                # Browsers give a letter and its points as one text, whose box PDFium shares out.
                bases = own
                own[0].left = min(own[0].left, mark.left)
                own[0].right = max(own[0].right, mark.right)
            if base := min(bases, key=lambda base: _distance(mark, base), default=None):
                base.text = unicodedata.normalize("NFC", base.text + mark.text)
    return [glyph for index, glyph in enumerate(glyphs) if not is_mark[index]]


def _distance(mark: Letter, base: Letter) -> float:
    x, y = (mark.ink[0] + mark.ink[2]) / 2, (mark.ink[1] + mark.ink[3]) / 2
    left, top, right, bottom = base.box
    return max(left - x, x - right, 0) + max(top - y, y - bottom, 0)

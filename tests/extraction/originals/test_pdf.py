"""A PDF reads as a person sees it."""

import pytest
from PIL import Image

from extraction.originals import bidi, isolation, layout, reader
from tests.support.original_files import CASES, at, pdf, scanned_page, sheet, stream

LEFT = [
    "The committee met at the head office in",
    "the spring and heard a report on the sale",
    "of example widgets, which rose at first and",
    "fell again in the summer for reasons that",
    "nobody present could explain.",
]
RIGHT = [
    "The treasurer said that the accounts had",
    "been checked by an auditor, who found",
    "nothing wrong with them and asked only",
    "that receipts be kept in a single box from",
    "now on.",
]
STAMP = "".join(at(20, 5 + 12 * n, "Filed with the ACME registry as a true copy") for n in range(3))


@pytest.fixture
def read(stored):
    return lambda content: reader.read(*stored(content, ".pdf"))


def lines(reading):
    return [" ".join(line.split()) for line in reading.text.splitlines() if line.strip()]


def column(x, texts, top=700):
    return [at(x, top - 12 * row, text) for row, text in enumerate(texts)]


def test_prose_in_columns_reads_on_and_the_table_below_keeps_its_rows(read):
    found = lines(read((CASES / "two-columns.pdf").read_bytes()))

    assert "end of this month. The treasurer said that the accounts had been" in " ".join(found)
    assert "will be held at the Grand Example Hotel and Conference Centre" in " ".join(found)
    assert found[-3:] == ["Room hire 1 250.00", "Coffee 12 36.00", "Printing 40 8.40"]


@pytest.mark.parametrize("order", ["by column", "backwards", "by line"])
def test_columns_read_on_whatever_order_they_were_drawn_in(read, order):
    left, right = column(50, LEFT), column(300, RIGHT)
    by_line = map("".join, zip(left, right, strict=True))
    drawn = {"by column": left + right, "backwards": right + left, "by line": by_line}[order]

    assert lines(read(pdf("".join(drawn)))) == LEFT + RIGHT


def test_columns_drawn_by_line_read_on_past_a_drawing_and_not_into_a_table(read):
    labels = ["Start", "", "12", "", "End"]
    left, right = [*LEFT, "", *LEFT], [*labels, "", *RIGHT]
    drawn = map("".join, zip(column(50, left), column(300, right), strict=True))
    table = (
        at(50, 500, "Coffee") + at(300, 500, "36.00") + at(50, 488, "Tea") + at(300, 488, "8.40")
    )

    found = lines(read(pdf("".join(drawn) + table)))

    assert found == [*LEFT, *LEFT, "Start", "12", "End", *RIGHT, "Coffee 36.00", "Tea 8.40"]


@pytest.mark.parametrize("order", ["by row", "by column"])
def test_wrapped_descriptions_stay_beside_their_amounts(read, order):
    cells = [
        "".join(cell)
        for top in (700, 640, 580)
        for cell in (column(50, LEFT, top), column(400, ["250.00"], top))
    ]

    found = lines(read(pdf("".join(cells if order == "by row" else cells[::2] + cells[1::2]))))

    assert found == [f"{LEFT[0]} 250.00", *LEFT[1:]] * 3


def test_a_row_with_two_cells_of_prose_keeps_its_amount(read):
    row = column(50, LEFT) + column(270, RIGHT) + column(500, ["250.00"])

    assert lines(read(pdf("".join(row))))[0] == f"{LEFT[0]} {RIGHT[0]} 250.00"


def test_each_word_of_the_text_has_its_box_on_the_page_as_it_is_shown(stored):
    up = at(100, 50, "Gross pay", "0 1 -1 0")
    path, _kind = stored(pdf(up, page_entries="/Rotate 90 /CropBox [10 20 595 842]"), ".pdf")

    with isolation.opened(path, is_pdf=True) as file:
        (_start, gross), (space, pay) = layout.lay_out(file.page(0).phrases)

    assert (gross.text, space, pay.text) == ("Gross", " ", "pay")
    assert [*gross.corners[0], *gross.corners[2]] == pytest.approx([30, 81, 57, 93], abs=1)


def test_hebrew_and_arabic_come_out_in_reading_order(read):
    meanings = dict(zip("abcdefg", ["ש", "ם", "ע", "ט", "س", "لا", "م"], strict=True))
    pairs = " ".join(f"<{ord(k):02x}> <{v.encode('utf-16-be').hex()}>" for k, v in meanings.items())
    cmap = f"1 begincodespacerange <00> <ff> endcodespacerange 7 beginbfchar {pairs} endbfchar"
    content = at(400, 700, "1,250.50 ba") + at(100, 700, "2 dc") + at(400, 688, "gfe 17 gfe")
    file = pdf(content, extra=[stream(cmap)]).replace(
        b"/Encoding /WinAnsiEncoding", b"/ToUnicode 4 0 R".ljust(26)
    )

    found = read(file)

    assert lines(found) == ["שם 1,250.50 עט 2", "سلام 17 سلام"]
    assert "\tעט" in found.text


@pytest.mark.parametrize(
    ("from_left", "meant"),
    [
        (".)17% םע( ACME Ltd םש", "שם ACME Ltd (עם 17%)."),
        (".(17% םע) ACME (UK) םש", "שם ACME (UK) (עם 17%)."),
        ("john@example.org :םש", "שם: john@example.org"),
        ("The word םע םש means 12", "The word שם עם means 12"),
        ("%17 مقر 2018-12-25 مقر", "رقم 2018-12-25 رقم 17%"),
    ],
)
def test_numbers_brackets_and_latin_words_keep_their_own_direction(from_left, meant):
    ordered = bidi.reading_order(from_left, is_page_from_right=True)

    assert "".join(text for _index, text in ordered) == meant


def test_an_emoji_or_a_chinese_bracket_is_not_right_to_left():
    assert not bidi.has_right_to_left("\u2714\ufe0f \ufe59\ufe5a")


def test_a_form_shows_its_ticks(read):
    found = read((CASES / "form.pdf").read_bytes())

    assert (lines(found), found.unread) == (["Name: John Doe", "Married: Yes ☒ No ☐"], {})


def test_a_printed_form_shows_its_ticks_and_a_bullet_is_not_one(read):
    def square(x, y, paint="S", side=9):
        return f"{x} {y - 1} {side} {side} re {paint} "

    crossed = square(50, 700) + "50 699 m 59 708 l S 50 708 m 59 699 l S " + at(64, 700, "Yes")
    empty = square(100, 700) + at(114, 700, "No")
    typed = square(50, 680) + at(52, 680, "x") + at(64, 680, "Paid")
    bullet = square(50, 661, "f", side=6) + at(64, 660, "Item")

    assert lines(read(pdf(crossed + empty + typed + bullet))) == ["☒ Yes ☐ No", "☒ Paid", "Item"]


def test_choices_are_read_and_notes_are_named_on_a_page_that_inherits_its_size(read):
    field = "<< /Subtype /Widget /F {} /T ({}) /DA (/F1 10 Tf) /Rect [200 {} 300 {}] {} >>"
    choice = "/FT /Ch /Opt [(USD) (EUR)] /V (EUR)"
    annotations = [
        field.format(4, "list", 817, 829, choice),
        field.format(4, "menu", 697, 711, f"{choice} /Ff {1 << 17}"),
        field.format(4, "comb", 597, 609, f"/FT /Tx /V (1234) /MaxLen 4 /Ff {1 << 24}"),
        field.format(32, "unseen", 497, 511, "/FT /Tx /V (Secret)"),
        "<< /Subtype /Text /Contents (Check this) /Rect [9 9 29 29] >>",
    ]
    listed = "[4 0 R 5 0 R 6 0 R 7 0 R 8 0 R]"
    file = pdf(
        at(50, 820, "List") + at(50, 700, "Menu") + at(50, 600, "Comb"),
        extra=annotations,
        page_entries=f"/Annots {listed}",
        catalogue=f"/AcroForm << /Fields {listed} /DR << /Font << /F1 3 0 R >> >> >>",
    )

    found = read(file)

    assert lines(found) == ["List EUR", "Menu EUR", "Comb 1234"]
    assert (found.sizes, found.unread) == ([[595, 842]], {"comment": [1]})


HIDDEN = {
    "unpainted": "q 3 Tr {} Q",
    "white": "q 1 g {} Q",
    "under a black box": "{} 70 695 90 15 re f",
    "clipped": "q 0 0 72 842 re W n {} Q",
    "off the page": "q 1 0 0 1 600 0 cm {} Q",
}


@pytest.mark.parametrize("way", HIDDEN)
def test_hidden_text_is_left_out_and_named(read, way):
    found = read(pdf(HIDDEN[way].format(at(87, 700, "99")) + "\n" + at(25, 700, "Total: 10")))

    assert (found.text, found.unread) == ("Total: 10", {"hidden": [1]})


def test_only_what_shows_is_read_where_text_is_on_top_of_text(read):
    corrected = at(50, 700, "Rent 100") + "1 g 40 695 90 15 re f 0 g " + at(50, 700, "Rent 250")
    on_black = "40 595 90 15 re f q 1 g " + at(50, 600, "White") + "Q "
    bold = at(50, 500, "Bo") + at(62.2, 500, "ld") + at(50.3, 500, "Bold")

    assert lines(read(pdf(corrected + on_black + bold))) == ["Rent 250", "White", "Bold"]


def test_cropped_text_is_left_out(read):
    assert read((CASES / "crop.pdf").read_bytes()).text == "Payslip of John Doe 100"


def test_text_in_a_font_that_this_machine_lacks_is_not_taken_for_hidden(read):
    system = "/CIDSystemInfo << /Registry (Adobe) /Ordering (GB1) /Supplement 2 >>"
    glyphs = f"<< /Subtype /CIDFontType0 /BaseFont /STSong-Light {system} >>"
    font = b"/Type0 /BaseFont /STSong-Light /Encoding /UniGB-UCS2-H /DescendantFonts [4 0 R]"
    file = pdf("BT /F1 10 Tf 50 700 Td <53d17968> Tj ET", extra=[glyphs])

    found = read(file.replace(b"/Type1 /BaseFont /Helvetica /Encoding /WinAnsiEncoding", font))

    assert found.text == "发票"


def test_a_searchable_scan_keeps_its_unseen_text(read):
    page = scanned_page(sheet("Total 9.50"), "420 0 0 300 0 0")

    found = read(pdf(page + "3 Tr " + at(20, 255, "Total 9.50", "2.6 0 0 2.6")))

    assert (found.text, found.unscanned, found.unread) == ("Total 9.50", [], {})


def test_a_stamped_scan_is_a_scan_and_a_page_on_tinted_paper_is_not(read):
    printed = scanned_page(sheet(*["ACME Stationery, total 9.50"] * 6))
    tinted = scanned_page(sheet(size=(9, 9)).point(lambda shade: 230))

    found = read(pdf(printed + STAMP, tinted + STAMP))

    assert (found.unscanned, found.unread) == ([0], {})
    assert read((CASES / "scan-in-form.pdf").read_bytes()).unscanned == [0]


def test_attached_files_are_named(read):
    files = "/Names << /EmbeddedFiles << /Names [(a.xml) << /F (a.xml) /EF << /F 4 0 R >> >>] >> >>"

    found = read(pdf(at(50, 800, "ACME"), extra=[stream("<a/>")], catalogue=files))

    assert found.unread == {"embedded": []}


@pytest.mark.parametrize(
    "drawn",
    [
        "BT /F1 10 Tf 50 700 Td [(1) -278 (9)] TJ ET " + at(55.56, 700, ".") + at(200, 700, "kg"),
        at(50, 700, "1") + at(200, 700, "kg") + at(50, 800, "Weight") + at(55.56, 700, ".9"),
        "BT /F1 10 Tf 58.34 700 Td [(9) 834 (.) 834 (1)] TJ ET " + at(200, 700, "kg"),
    ],
)
def test_a_word_whose_letters_are_drawn_out_of_turn_is_whole(read, drawn):
    assert lines(read(pdf(drawn)))[-1] == "1.9 kg"


def test_a_spelled_out_ligature_stays_in_its_word_inside_a_group(read):
    ligature = "/Span << /ActualText (ff) >> BDC " + at(63.9, 700, "H") + "EMC "
    group = stream(
        at(50, 700, "sta") + ligature + at(75, 700, "room"),
        "/Subtype /Form /BBox [0 0 595 842]",
    )
    file = pdf("0.75 0 0 0.75 90 -400 cm /X Do", extra=[group])

    found = read(file.replace(b"/Font <<", b"/XObject << /X 4 0 R >> /Font <<"))

    assert (found.text, found.unread) == ("staff room", {})


@pytest.mark.parametrize("order", ["by column", "by line"])
def test_long_labels_stay_beside_their_values(read, order):
    labels = ["name of the employee", "kind of contract signed", "place where work is done"] * 2
    values = ["john doe of acme limited", "full time with no end date", "head office in town"] * 2
    left, right = column(50, labels), column(300, values)
    drawn = left + right if order == "by column" else map("".join, zip(left, right, strict=True))

    assert lines(read(pdf("".join(drawn)))) == list(map(" ".join, zip(labels, values, strict=True)))


def test_a_ragged_edge_in_a_table_of_prose_is_no_gutter(read):
    short, long = "the goods go to the buyer at", "and the place is named in the order form,"
    cell = [long, short, short, short, long]
    drawn = [column(x, cell, top) for top in (700, 640, 580) for x in (50, 300)]

    found = lines(read(pdf("".join(map("".join, drawn)))))

    assert found == [f"{line} {line}" for line in cell] * 3


def remapped(file):
    """Its first extra object says what its characters stand for."""
    return file.replace(b"/Encoding /WinAnsiEncoding", b"/ToUnicode 4 0 R".ljust(26))


BOX = stream(
    "1 begincodespacerange <00> <ff> endcodespacerange 1 beginbfchar <4f> <2610> endbfchar"
)


@pytest.mark.parametrize("tick", ["51 703 m 54 701 l 58 709 l S", at(51.4, 701, "x")])
def test_a_tick_that_is_added_over_a_box_character_ticks_it(read, tick):
    file = pdf(at(50, 700, "O Yes  O Later") + tick, extra=[BOX])

    assert read(remapped(file)).text == "☒ Yes ☐ Later"


def test_a_field_over_a_box_character_is_one_box(read):
    field = "<< /Subtype /Widget /FT /Btn /T (a) /V /Yes /AS /Yes /Rect [49 699 58 709] >>"
    file = pdf(
        at(50, 700, "O Yes"),
        extra=[BOX, field],
        page_entries="/Annots [5 0 R]",
        catalogue="/AcroForm << /Fields [5 0 R] >>",
    )

    assert read(remapped(file)).text == "☒ Yes"


def test_the_key_of_a_chart_has_no_check_boxes(read):
    key = "q 0.8 g 50 699 9 9 re B 0.2 g 50 679 9 9 re B Q "

    assert lines(read(pdf(key + at(64, 700, "Rent") + at(64, 680, "Tax")))) == ["Rent", "Tax"]


def test_a_mark_on_a_line_and_a_short_bar_are_no_check_boxes(read):
    mark = "30 703.5 m 75 703.5 l S q 1 g 50 699 9 9 re B Q " + at(80, 700, "Rent")
    bars = "50 608 70 9 re S 50 599 9 9 re S " + at(64, 600, "3.6")

    assert lines(read(pdf(mark + bars))) == ["Rent", "3.6"]


def ring(x, y, radius, paint="S", bend=0.55):
    """With a greater `bend`, it is a square with round corners."""
    r, b = radius, radius * bend
    arcs = f"{r} {b} {b} {r} 0 {r} c {-b} {r} {-r} {b} {-r} 0 c "
    arcs += f"{-r} {-b} {-b} {-r} 0 {-r} c {b} {-r} {r} {-b} {r} 0 c"
    return f"q 1 0 0 1 {x} {y + 3} cm {r} 0 m {arcs} {paint} Q "


@pytest.mark.parametrize(("bend", "shade"), [(0.55, 0), (1, 0), (1, 0.8)])
def test_drawn_radio_buttons_and_rounded_boxes_are_read(read, bend, shade):
    buttons = ring(50, 700, 5, bend=bend) + ring(50, 700, 3, "f") + ring(120, 700, 5, bend=bend)
    labels = at(60, 700, "Card") + at(130, 700, "Cash")

    assert lines(read(pdf(f"{labels} {shade} g {shade} G {buttons}"))) == ["☒ Card ☐ Cash"]


def test_round_bullets_and_rings_in_a_diagram_are_no_buttons(read):
    bullet = ring(50, 700, 4, "f") + at(60, 700, "Item")
    framed = ring(50, 600, 5) + "41 580 18 50 re S " + at(64, 600, "Layer")

    assert lines(read(pdf(bullet + framed))) == ["Item", "Layer"]


def test_a_ligature_that_is_named_by_one_letter_is_marked(read):
    named = "1 begincodespacerange <00> <ff> endcodespacerange "
    named += "2 beginbfchar <48> <0069> <4b> <00660066> endbfchar"

    found = read(remapped(pdf(at(50, 700, "if the Hrst fig is oK"), extra=[stream(named)])))

    assert (found.text, found.unread) == ("if the \ufffdirst fig is off", {"symbol": [1]})


def test_letters_that_are_mostly_unidentified_are_drawn_for_ocr(stored):
    unknown = "1 beginbfrange <41> <5a> <e000> endbfrange"
    cmap = stream(f"1 begincodespacerange <00> <ff> endcodespacerange {unknown}")
    file = pdf(at(50, 800, "GROSS PAY") + at(50, 100, "250"), extra=[cmap])
    path, kind = stored(remapped(file), ".pdf")

    found = reader.read(path, kind)
    with isolation.opened(path, is_pdf=True) as opened:
        image = opened.image(0).convert("L")

    assert (lines(found), found.unscanned, found.unread) == (["250"], [0], {"symbol": [1]})
    assert image.point(lambda shade: 255 - shade).getbbox()[3] < image.height / 2


@pytest.mark.parametrize("stamp", [STAMP, at(20, 20, "Received")])
def test_a_stamped_receipt_on_a_larger_page_is_a_scan_and_a_photo_is_not(read, stamp):
    receipt = sheet(*["ACME Stationery, total 9.50"] * 7)
    photo = Image.effect_mandelbrot((140, 100), (-2, -1, 1, 1), 30).point(lambda s: 255 - s)
    pages = [scanned_page(image, "300 0 0 220 99 500") + stamp for image in (receipt, photo)]

    found = read(pdf(*pages))

    assert (found.unscanned, found.unread) == ([0], {"picture": [2]})


def test_struck_text_is_marked_and_underlined_or_ruled_text_is_not(read):
    struck = at(50, 700, "100.00 80.00") + "50 702.7 30.6 0.6 re f "
    underlined = at(50, 680, "Total") + "50 678 22 0.6 re f "
    ruled = at(50, 660, "Chart") + "20 663 m 300 663 l S"

    assert lines(read(pdf(struck + underlined + ruled))) == ["~~100.00~~ 80.00", "Total", "Chart"]


def test_clipped_text_over_a_form_drawn_in_outlines_is_not_taken_for_its_ocr(read):
    outline = "{0} {1} m " + "{0} {1} {2} {1} {2} {3} c {0} {3} l " * 3 + "S "
    labels = "".join(
        outline.format(x, y, x + 2, y + 6) for x in range(20, 500, 4) for y in (500, 600)
    )
    overflow = "".join(at(20, y, "overflowing words " * 5) for y in (500, 600))

    found = read(pdf(labels + STAMP + f"q 0 0 9 9 re W n {overflow} Q"))

    assert ("overflowing" in found.text, found.unread) == (False, {"hidden": [1], "picture": [1]})


def test_a_narrow_space_between_hebrew_words_is_kept(read):
    letters = "2 beginbfchar <69> <05e9> <6c> <05dd> endbfchar"
    cmap = stream(f"1 begincodespacerange <00> <ff> endcodespacerange {letters}")
    file = pdf(at(400, 700, "li") + at(406.3, 700, "li"), extra=[cmap])

    assert read(remapped(file)).text == "שם שם"


def test_a_ring_that_is_drawn_around_a_choice_is_named(read):
    ring = "<< /Subtype /Ink /InkList [[45 695 75 695 75 712 45 712]] /Rect [40 690 80 715] >>"

    found = read(pdf(at(50, 700, "Left or right"), extra=[ring], page_entries="/Annots [4 0 R]"))

    assert found.unread == {"picture": [1]}

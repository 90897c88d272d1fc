"""Which pages need OCR."""

import pytest
from PIL import Image

from extraction.originals import isolation, reader
from tests.support.original_files import CASES, at, pdf, scanned_page, sheet, stream
from tests.support.pdf_pages import STAMP, lines, remapped


def test_a_searchable_scan_keeps_its_unseen_text(read):
    page = scanned_page(sheet("Total 9.50"), "420 0 0 300 0 0")

    found = read(pdf(page + "3 Tr " + at(20, 255, "Total 9.50", "2.6 0 0 2.6")))

    assert (found.text, found.unscanned, found.unread) == ("Total 9.50", [], {"pen": [1]})


@pytest.mark.ocr
def test_a_stamped_scan_is_a_scan_and_a_page_on_tinted_paper_is_not(read):
    printed = scanned_page(sheet(*["ACME Stationery, total 9.50"] * 6))
    tinted = scanned_page(sheet(size=(9, 9)).point(lambda shade: 230))

    found = read(pdf(printed + STAMP, tinted + STAMP))

    assert (found.unscanned, found.unread) == ([0], {})
    assert read((CASES / "scan-in-form.pdf").read_bytes()).unscanned == [0]


@pytest.mark.ocr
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
@pytest.mark.ocr
def test_a_stamped_receipt_on_a_larger_page_is_a_scan_and_a_photo_is_not(read, stamp):
    receipt = sheet(*["ACME Stationery, total 9.50"] * 7)
    photo = Image.effect_mandelbrot((140, 100), (-2, -1, 1, 1), 30).point(lambda s: 255 - s)
    pages = [scanned_page(image, "300 0 0 220 99 500") + stamp for image in (receipt, photo)]

    found = read(pdf(*pages))

    assert (found.unscanned, found.unread) == ([0], {"picture": [2]})


@pytest.mark.ocr
def test_a_stamp_of_any_length_in_the_margin_leaves_a_scan_a_scan(read):
    printed = scanned_page(sheet(*["ACME Stationery, total 9.50"] * 5), "560 0 0 400 20 400")
    said = "Filed with the ACME registry as a true copy of the original that was shown there"
    stamp, body = ("".join(at(20, y + 11 * n, said) for n in range(7)) for y in (5, 200))

    found = read(pdf(printed + stamp, printed + body))

    assert (found.unscanned, found.unread) == ([0], {"picture": [2]})

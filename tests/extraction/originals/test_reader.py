import io
import struct
import zlib
from concurrent.futures import ThreadPoolExecutor

import pytest
from PIL import Image

from extraction.files import limits
from extraction.files.limits import UnreadableError
from extraction.originals import ocr, reader
from extraction.originals.reader import Kind
from tests.support import original_files
from tests.support.original_files import at, docx, paragraph, pdf, saved, sheet


def words(text):
    return [line.split() for line in text.splitlines() if line.strip()]


def test_a_pdf_keeps_its_pages_rows_and_columns_whatever_order_it_was_drawn_in(stored):
    amounts = at(300, 700, "3,753.95") + at(300, 712, "4,302.50")
    labels = at(50, 712, "Remuneración bruta") + at(50, 700, "Neto") + at(50, 800, "ACME S.A.C.")

    found = reader.read(*stored(pdf(amounts + labels, "", at(50, 800, "John Doe")), ".pdf"))

    first, blank, last = found.text.split("\f")
    title, gap, gross, net = first.split("\n")
    assert (title, gap, blank, last) == ("ACME S.A.C.", "", "", "John Doe")
    assert words(f"{gross}\n{net}") == [["Remuneración", "bruta", "4,302.50"], ["Neto", "3,753.95"]]
    assert gross.index("4,302.50") == net.index("3,753.95") > 40
    assert (found.sizes, found.unscanned) == ([[595, 842]] * 3, [])


def test_raised_cents_stay_together_and_apart_from_their_figure(stored):
    content = at(50, 800, "12") + at(61.2, 804, "5") + at(66.76, 804, "0")

    assert reader.read(*stored(pdf(content), ".pdf")).text == "12 50"


def test_a_landscape_page_reads_level_and_a_watermark_stays_out_of_its_lines(stored):
    up, slanted = "0 1 -1 0", "0.7 0.7 -0.7 0.7"
    rows = at(100, 50, "Gross pay", up) + at(100, 300, "10.00", up) + at(112, 50, "Net pay", up)
    content = pdf(rows + at(90, 60, "COPY", slanted), page_entries="/Rotate 90")

    found = reader.read(*stored(content, ".pdf"))

    assert words(found.text) == [["Gross", "pay", "10.00"], ["Net", "pay"], ["COPY"]]
    assert found.sizes == [[842, 595]]


def test_what_was_typed_into_a_pdf_form_is_read_in_its_place(stored):
    field = "<< /Subtype /Widget /FT /Tx /T (name) /V (John Doe) /Rect [200 697 300 711] /F 4 "
    looks = "/Subtype /Form /BBox [0 0 100 14] /Resources << /Font << /F1 3 0 R >> >>"
    form = pdf(
        at(50, 700, "Name:"),
        extra=[field + "/AP << /N 5 0 R >> >>", original_files.stream(at(2, 3, "John Doe"), looks)],
        page_entries="/Annots [4 0 R]",
        catalogue="/AcroForm << /Fields [4 0 R] >>",
    )

    assert words(reader.read(*stored(form, ".pdf")).text) == [["Name:", "John", "Doe"]]


def test_pdf_pages_are_drawn_in_colour_from_several_threads(stored):
    file = stored(pdf("1 0 0 rg 0 0 595 421 re f", "0 0 1 rg 0 0 595 421 re f"), ".pdf")

    with ThreadPoolExecutor(2) as pool:
        pictures = list(pool.map(lambda index: reader.picture(*file, index), range(2)))

    red, blue = (Image.open(io.BytesIO(picture.content)) for picture in pictures)
    assert [red.getpixel((900, 100)), red.getpixel((900, 2000)), blue.getpixel((900, 2000))] == [
        *((255, 255, 255), (255, 0, 0), (0, 0, 255))
    ]


def test_a_docx_reads_as_word_shows_it(stored):
    def row(*cells):
        return "<w:tr>" + "".join(f"<w:tc>{cell}</w:tc>" for cell in cells) + "</w:tr>"

    wide = '<w:tcPr><w:gridSpan w:val="2"/></w:tcPr>'
    box = f"<w:txbxContent>{paragraph('Paid')}</w:txbxContent>"
    body = (
        '<w:p><w:pPr><w:tabs><w:tab w:pos="9"/></w:tabs></w:pPr><w:r><w:t>Due</w:t><w:tab/></w:r>'
        "<w:del><w:r><w:delText>May</w:delText><w:br/></w:r></w:del>"
        "<w:ins><w:r><w:t>June</w:t></w:r></w:ins><w:r><w:instrText>PAGE</w:instrText></w:r></w:p>"
        f"<w:tbl>{row(*map(paragraph, ['Pen', '2', '4.00']))}"
        f"{row(wide + paragraph('Total'), paragraph('4.00'))}</w:tbl>"
        '<w:p><w:r><w:br w:type="page"/></w:r></w:p>'
        "<w:p><w:pPr><w:numPr/></w:pPr><w:r><w:t>Ink &amp; paper</w:t></w:r></w:p>"
        f"<mc:AlternateContent><mc:Choice>{box}</mc:Choice><mc:Fallback>{box}</mc:Fallback>"
        "</mc:AlternateContent>"
    )
    header, footer = paragraph("ACME"), paragraph("example.org")

    found = reader.read(
        *stored(docx(body, header1=header, header2=header, footer1=footer), ".docx")
    )

    assert found.text == (
        "ACME\n\nDue\tJune\nPen    2  4.00\nTotal     4.00\n\f- Ink & paper\nPaid\n\nexample.org"
    )


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_text_is_the_same_however_it_was_saved(stored, encoding):
    content = "# A Coruña\r\n\r\n  9,50 €\r\n".encode(encoding)

    assert reader.read(*stored(content, ".md")).text == "# A Coruña\n\n  9,50 €\n"


@pytest.mark.extended
def test_only_the_scanned_page_of_a_pdf_goes_through_ocr_and_it_is_set_upright(stored, monkeypatch):
    monkeypatch.setattr("extraction.originals.pages._PICTURE_PIXELS", 400_000)
    sideways = sheet("ACME Stationery", "Total 9.50", size=(425, 300)).rotate(90, expand=True)
    scan = original_files.scanned_page(sideways) + at(20, 10, "Scanned")
    file = stored(pdf(at(50, 800, "Cover"), scan), ".pdf")

    found = reader.scan(*file, reader.read(*file))

    assert words(found.text) == [["Cover"], ["ACME", "Stationery"], ["Total", "9.50"], ["Scanned"]]
    assert (found.text.count("\f"), found.scanned) == (1, 1)


@pytest.mark.ocr
def test_a_blank_scan_is_said_to_have_no_text(stored):
    file = stored(saved(sheet(size=(50, 50))), ".png")

    with pytest.raises(UnreadableError, match="has no text"):
        reader.scan(*file, reader.read(*file))


@pytest.mark.ocr
def test_images_are_shown_upright_on_white_with_their_greys(stored):
    def shown(content, index=0):
        picture = reader.picture(stored(content, ".png")[0], Kind.IMAGE, index)
        return Image.open(io.BytesIO(picture.content))

    turned = Image.Exif()
    turned[0x0112] = 6
    two_pages = saved(sheet(), "TIFF", save_all=True, append_images=[sheet(size=(30, 40))])

    assert shown(saved(sheet(), "JPEG", exif=turned)).size == (300, 420)
    assert shown(saved(Image.new("RGBA", (9, 9)))).getpixel((4, 4)) == (255, 255, 255)
    assert shown(saved(Image.new("I;16", (9, 9), 0x8000))).getpixel((4, 4)) == (128, 128, 128)
    assert shown(two_pages, 1).size == (30, 40)
    assert reader.read(*stored(two_pages, ".tif")).unscanned == [0, 1]


def png_that_claims(side):
    content = saved(sheet())
    header = b"IHDR" + struct.pack(">II", side, side) + content[24:29]
    return content[:12] + header + struct.pack(">I", zlib.crc32(header)) + content[33:]


REFUSALS = {
    "locked PDF": (original_files.locked_pdf(), ".pdf", "password"),
    "cut PDF": (pdf(at(50, 800, "ACME"))[:150], ".pdf", "damaged"),
    "dynamic form": ((original_files.CASES / "xfa.pdf").read_bytes(), ".pdf", "dynamic.*print it"),
    "hidden PDF": (pdf("3 Tr " + at(50, 800, "ACME")), ".pdf", "only hidden or cropped text"),
    "blank PDF": (pdf("", "50 50 m 500 50 l S"), ".pdf", "has no text"),
    "long PDF": (pdf(*[""] * (limits.MAX_PAGES + 1)), ".pdf", "more than 2000 pages"),
    "locked docx": (
        b"\xd0\xcf\x11\xe0" + "EncryptedPackage".encode("utf-16-le"),
        ".docx",
        "password",
    ),
    "renamed doc": (b"\xd0\xcf\x11\xe0", ".docx", "damaged"),
    "other zip": (original_files.zipped({"a.txt": "ACME"}), ".docx", "damaged"),
    "bad offset": (docx("")[:-6] + b"\xff\xff\0\0\0\0", ".docx", "damaged"),
    "bad XML": (docx("<w:p>"), ".docx", "damaged"),
    "entities": (docx(paragraph("&a;"), '<!DOCTYPE d [<!ENTITY a "b">]>'), ".docx", "damaged"),
    "deep XML": (docx("<w:p>" * 5000 + "</w:p>" * 5000), ".docx", "damaged"),
    "blank docx": (docx(paragraph(" ")), ".docx", "has no text"),
    "cut image": (saved(sheet("ACME"), "JPEG")[:900], ".jpg", "damaged"),
    "not an image": (b"<svg/>", ".png", "damaged"),
    "large image": (png_that_claims(11_000), ".png", "more than 120 megapixels"),
    "huge image": (png_that_claims(60_000), ".png", "more than 120 megapixels"),
    "binary text": (b"%PDF-1.7", ".txt", "not a text file"),
    "long text": (b"a" * 5_000_001, ".txt", "longer than 5000000"),
}


@pytest.mark.filterwarnings("ignore::PIL.Image.DecompressionBombWarning")
@pytest.mark.parametrize("case", REFUSALS)
@pytest.mark.ocr
def test_a_file_that_cannot_be_read_says_why(stored, case):
    content, suffix, cause = REFUSALS[case]

    with pytest.raises(UnreadableError, match=cause):
        reader.read(*stored(content, suffix))


def test_a_docx_is_refused_by_its_unpacked_size(stored, monkeypatch):
    monkeypatch.setattr(limits, "MAX_DOCX_XML_BYTES", limits.MEGABYTE)

    with pytest.raises(UnreadableError, match="unpacks to more than 1 MB"):
        reader.read(*stored(docx(paragraph("a" * limits.MEGABYTE)), ".docx"))


def test_a_small_docx_of_countless_elements_is_refused_before_it_is_parsed(stored):
    # Were it parsed, the tag that is left open would make it “damaged”.
    body = "<p/>" * limits.MAX_DOCX_ELEMENTS + "<open>"

    with pytest.raises(UnreadableError, match="too complex"):
        reader.read(*stored(docx(body), ".docx"))


def test_without_ocr_a_scan_gets_the_install_line_and_other_pdfs_are_read(stored, monkeypatch):
    monkeypatch.setattr(ocr, "find_spec", lambda name: None)
    typed, scan = at(50, 800, "ACME"), original_files.scanned_page(sheet(size=(9, 9)))

    with pytest.raises(UnreadableError, match=r'is an image.*pip install ".\[ocr\]"'):
        reader.read(*stored(saved(sheet()), ".png"))
    with pytest.raises(UnreadableError, match=r'page 2 is a picture.*pip install ".\[ocr\]"'):
        reader.read(*stored(pdf(typed, scan), ".pdf"))
    assert reader.read(*stored(pdf(typed), ".pdf")).text == "ACME"

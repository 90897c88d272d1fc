"""Small PDFs, Word files, images and zips, written from scratch."""

import io
import zipfile
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont

CASES = Path(__file__).parents[1] / "cases" / "files"
_WORD = (
    'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main" '
    'xmlns:mc="http://schemas.openxmlformats.org/markup-compatibility/2006"'
)
_FONTS = "/Font << /F1 3 0 R >>"


def at(x, y, text, matrix="1 0 0 1"):
    """Drawing instructions for text in Helvetica, `y` points up from the foot of the page."""
    return f"BT /F1 10 Tf {matrix} {x} {y} Tm ({text}) Tj ET\n"


def stream(content, entries=""):
    return f"<< {entries} /Length {len(content)} >>\nstream\n{content}\nendstream"


def pdf(*pages, page_entries="", catalogue="", trailer="", extra=()):
    """`extra` objects are numbered from 4."""
    first = 4 + len(extra)
    kids = " ".join(f"{first + 2 * index} 0 R" for index in range(len(pages)))
    objects = [
        f"<< /Type /Catalog /Pages 2 0 R {catalogue} >>",
        f"<< /Type /Pages /Kids [{kids}] /Count {len(pages)} /MediaBox [0 0 595 842] >>",
        "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica /Encoding /WinAnsiEncoding >>",
        *extra,
    ]
    for content in pages:
        page = f"/Type /Page /Parent 2 0 R /Resources << {_FONTS} >>"
        objects += [
            f"<< {page} /Contents {len(objects) + 2} 0 R {page_entries} >>",
            stream(content),
        ]
    body, table = "%PDF-1.7\n", "0000000000 65535 f \n"
    for number, content in enumerate(objects, 1):
        table += f"{len(body):010} 00000 n \n"
        body += f"{number} 0 obj\n{content}\nendobj\n"
    size = len(objects) + 1
    end = f"trailer << /Size {size} /Root 1 0 R {trailer} >>\nstartxref\n{len(body)}\n%%EOF"
    return f"{body}xref\n0 {size}\n{table}{end}".encode("cp1252")


def locked_pdf():
    """Its keys fit no password, the empty one included."""
    keys = f"<< /Filter /Standard /V 1 /R 2 /P -4 /O <{'ab' * 32}> /U <{'cd' * 32}> >>"
    return pdf(at(50, 800, "ACME"), extra=[keys], trailer="/Encrypt 4 0 R /ID [<00> <00>]")


def scanned_page(image, matrix="595 0 0 842 0 0"):
    """Drawing instructions for a picture, which by default fills the page."""
    pixels = image.convert("L").tobytes().hex()
    header = f"/W {image.width} /H {image.height} /CS /G /BPC 8 /F /AHx"
    return f"q {matrix} cm BI {header} ID {pixels}> EI Q\n"


def paragraph(text):
    return f"<w:p><w:r><w:t>{text}</w:t></w:r></w:p>"


def docx(body, prologue="", **other_parts):
    parts = {"document": f"<w:body>{body}</w:body>"} | other_parts
    return zipped(
        {
            f"word/{name}.xml": f"{prologue}<w:{name} {_WORD}>{xml}</w:{name}>"
            for name, xml in parts.items()
        }
    )


def zipped(files):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return content.getvalue()


def written(folder, files):
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)
    return folder


def sheet(*lines, size=(420, 300)):
    image = Image.new("RGB", size, "white")
    for row, line in enumerate(lines):
        ImageDraw.Draw(image).text((20, 20 + 40 * row), line, "black", ImageFont.load_default(26))
    return image


def saved(image, file_format="PNG", **options):
    content = io.BytesIO()
    image.save(content, file_format, **options)
    return content.getvalue()

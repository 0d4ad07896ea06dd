"""Small PDF and Word files, for the tests of what reads them."""

import docx
from docx.oxml import parse_xml

NAMESPACE = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'


def line(y, text, x=72, size=10, bold=False):
    """The drawing of one line in Courier, whose letters are 0.6 of its size wide."""
    escaped = text.replace("(", r"\(").replace(")", r"\)")
    return f"BT /F{int(bold)} {size} Tf {x} {y} Td ({escaped}) Tj ET\n"


def write_pdf(path, pages):
    fonts = " ".join(
        f"/F{k} <</Type/Font /Subtype/Type1 /BaseFont/{name}>>"
        for k, name in enumerate(["Courier", "Courier-Bold"])
    )
    kids = " ".join(f"{3 + 2 * k} 0 R" for k in range(len(pages)))
    objects = [
        "<</Type/Catalog /Pages 2 0 R>>",
        f"<</Type/Pages /Kids[{kids}] /Count {len(pages)}>>",
    ]
    for drawing in map("".join, pages):
        objects.append(
            f"<</Type/Page /Parent 2 0 R /MediaBox[0 0 612 792] /Contents {len(objects) + 2} 0 R "
            f"/Resources <</Font <<{fonts}>> >> >>"
        )
        objects.append(f"<</Length {len(drawing)}>>\nstream\n{drawing}\nendstream")
    body, table = "%PDF-1.4\n", "0000000000 65535 f \n"
    for number, content in enumerate(objects, 1):
        table += f"{len(body):010} 00000 n \n"
        body += f"{number} 0 obj\n{content}\nendobj\n"
    size = len(objects) + 1
    end = f"xref\n0 {size}\n{table}trailer <</Size {size} /Root 1 0 R>>"
    end += f"\nstartxref\n{len(body)}\n%%EOF"
    path.write_bytes((body + end).encode("latin-1"))
    return path


def write_word(path, *parts):
    """Each part is a paragraph's text, its (text, style), its XML, or a table's list of rows."""
    document = docx.Document()
    for part in parts:
        if isinstance(part, list):
            table = document.add_table(len(part), len(part[0]))
            for row, texts in zip(table.rows, part, strict=True):
                for cell, text in zip(row.cells, texts, strict=True):
                    cell.text = text
        elif isinstance(part, tuple):
            document.add_paragraph(*part)
        elif part.startswith("<"):
            document.add_paragraph()._p.extend(parse_xml(f"<w:p {NAMESPACE}>{part}</w:p>"))
        else:
            document.add_paragraph(part)
    document.save(path)
    return path

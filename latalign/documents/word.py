"""Word documents, as they read with every tracked change accepted."""

import re
import zipfile
from typing import IO, Any

from latalign.documents.blocks import Blocks
from latalign.documents.document import Unreadable
from latalign.documents.word_numbers import Numbering
from latalign.documents.word_xml import W, value

_LEFT_OUT = {"del", "moveFrom", "Fallback", "pPr", "rPr", "delText", "sdtPr"}
_SIGNS = {"tab": " ", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_RUN_TAGS = {"strike": "s", "dstrike": "s", "vanish": "s", "b": "b"}
_SYMBOLS = {"F0FC": "✓", "F0FB": "✗", "F0FE": "☑", "F0FD": "☒", "F0A3": "≤", "F0B3": "≥"}
"""Of the fonts Wingdings and Symbol."""
_RELATION = "{http://schemas.openxmlformats.org/officeDocument/2006/relationships}id"
_LINK_FIELD = re.compile(r'HYPERLINK\s+"([^"]+)"')
_OFF = ("0", "false", "off")
_LARGEST_XML = 100_000_000


def read_word(file: IO[bytes], blocks: Blocks) -> None:
    import docx
    from docx.oxml import parse_xml

    try:
        parts = zipfile.ZipFile(file).infolist()
        if sum(part.file_size for part in parts if part.filename.endswith("xml")) > _LARGEST_XML:
            raise Unreadable(f"unpacks to more than {_LARGEST_XML:,} bytes, which is the limit")
        document = docx.Document(file)
        notes, lists = (
            [
                (parse_xml(relation.target_part.blob), relation.target_part.rels)
                for relation in document.part.rels.values()
                if relation.reltype.endswith(kinds)
            ]
            for kinds in (("/footnotes", "/endnotes"), "/numbering")
        )
    except (zipfile.BadZipFile, KeyError, ValueError, SyntaxError):
        raise Unreadable("is not a Word document, or is damaged; save it as .docx or PDF") from None
    walker = _Walker(document.styles.element, Numbering([root for root, _ in lists]), blocks)
    for root, relations in ((document.element, document.part.rels), *notes):
        walker.addresses = {name: each.target_ref for name, each in relations.items()}
        walker.walk(root)


class _Walker:
    def __init__(self, styles: Any, numbering: Numbering, blocks: Blocks) -> None:
        self._numbering, self._blocks = numbering, blocks
        self._styles = {style.get(f"{W}styleId"): style for style in styles}
        self.addresses: dict[str, str] = {}
        """Those of the links of the part that is walked, by their ids."""

    def walk(self, element: Any) -> None:
        name = str(element.tag).rpartition("}")[2]
        if name in _LEFT_OUT or (name == "tr" and value(element, "trPr/del") is not None):
            return
        tags, marker = self._paragraph(element) if name == "p" else (self._tags(name, element), "")
        for tag in tags:
            span = value(element, "tcPr/gridSpan") if name == "tc" else None
            address = self.addresses.get(element.get(_RELATION))
            self._blocks.start(tag, {"colspan": span, "marker": marker, "href": address})
        if name == "t" or name in _SIGNS:
            self._blocks.write(_SIGNS.get(name) or element.text or "")
        elif name == "sym":
            self._blocks.write(_SYMBOLS.get(element.get(f"{W}char", "").upper(), "□"))
        elif name in ("instrText", "fldSimple"):
            field = _LINK_FIELD.search(element.get(f"{W}instr") or element.text or "")
            self._blocks.address = field[1] if field else self._blocks.address
        for child in element:
            self.walk(child)
        for tag in reversed(tags):
            self._blocks.end(tag)

    def _tags(self, name: str, element: Any) -> list[str]:
        if name == "r":
            looks = {
                str(look.tag).removeprefix(W): look.get(f"{W}val")
                for look in element.iterfind(f"{W}rPr/*")
            }
            tags = [tag for look, tag in _RUN_TAGS.items() if looks.get(look, "0") not in _OFF]
            return tags + ["sup"] * (looks.get("vertAlign") == "superscript")
        if name == "tr":
            return ["thead"] * (value(element, "trPr/tblHeader") is not None) + ["tr"]
        return {"tbl": ["table"], "tc": ["td"], "hyperlink": ["a"]}.get(name, [])

    def _paragraph(self, paragraph: Any) -> tuple[list[str], str]:
        """Its tags, and its number."""
        owners, based_on = [paragraph], value(paragraph, "pPr/pStyle")
        while based_on in self._styles and self._styles[based_on] not in owners:
            owners.append(self._styles[based_on])
            based_on = value(owners[-1], "basedOn")

        def inherited(path: str) -> str:
            return next((found for owner in owners if (found := value(owner, path))), "")

        style, listed = inherited("name").lower(), inherited("pPr/numPr/numId")
        level = int(digit) if (digit := inherited("pPr/numPr/ilvl")[:1]).isdecimal() else 0
        is_deleted = value(paragraph, "pPr/rPr/del") is not None
        marker = "" if is_deleted else self._numbering.next_marker(listed, level)
        if re.fullmatch(r"toc \d", style):
            return ["template"], ""
        if style == "title":
            return ["h1"], marker
        if (outline := inherited("pPr/outlineLvl")) in tuple("012345678"):
            return [f"h{min(int(outline) + 2, 6)}"], marker
        if listed not in ("", "0"):
            # The styles "List Bullet 2" and so on are deeper than their numbering says.
            named = re.fullmatch(r"list \w+ (\d)", style)
            return ["ul"] * (int(named[1]) if named else level + 1) + ["li"], marker
        return ["p"], ""

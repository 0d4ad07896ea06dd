"""Word documents, as they read with every tracked change accepted."""

import re
import zipfile
from functools import cache
from typing import IO, Any

from latalign.documents.blocks import Blocks
from latalign.documents.document import Unreadable

_W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_LEFT_OUT = {"del", "moveFrom", "Fallback", "pPr", "rPr", "instrText", "delText", "sdtPr"}
_SIGNS = {"tab": " ", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_RUN_TAGS = {"strike": "s", "dstrike": "s", "vanish": "s", "b": "b"}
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
        notes = [
            parse_xml(relation.target_part.blob)
            for relation in document.part.rels.values()
            if relation.reltype.endswith(("/footnotes", "/endnotes"))
        ]
    except (zipfile.BadZipFile, KeyError, ValueError, SyntaxError):
        raise Unreadable("is not a Word document, or is damaged; save it as .docx or PDF") from None
    walker = _Walker(document.styles.element, blocks)
    for root in (document.element, *notes):
        walker.walk(root)


class _Walker:
    def __init__(self, styles: Any, blocks: Blocks) -> None:
        self._blocks = blocks
        self._styles = {style.get(f"{_W}styleId"): style for style in styles}

    def walk(self, element: Any) -> None:
        name = str(element.tag).rpartition("}")[2]
        if name in _LEFT_OUT or (name == "tr" and _value(element, "trPr/del") is not None):
            return
        tags = self._tags(name, element)
        for tag in tags:
            spans = {"colspan": _value(element, "tcPr/gridSpan")} if name == "tc" else None
            self._blocks.start(tag, spans)
        if name == "t" or name in _SIGNS:
            self._blocks.write(_SIGNS.get(name) or element.text or "")
        for child in element:
            self.walk(child)
        for tag in reversed(tags):
            self._blocks.end(tag)

    def _tags(self, name: str, element: Any) -> list[str]:
        if name == "r":
            looks = {
                str(look.tag).removeprefix(_W): look.get(f"{_W}val")
                for look in element.iterfind(f"{_W}rPr/*")
            }
            tags = [tag for look, tag in _RUN_TAGS.items() if looks.get(look, "0") not in _OFF]
            return tags + ["sup"] * (looks.get("vertAlign") == "superscript")
        if name == "p":
            return self._paragraph_tags(element)
        if name == "tr":
            return ["thead"] * (_value(element, "trPr/tblHeader") is not None) + ["tr"]
        return {"tbl": ["table"], "tc": ["td"]}.get(name, [])

    def _paragraph_tags(self, paragraph: Any) -> list[str]:
        owners, based_on = [paragraph], _value(paragraph, "pPr/pStyle")
        while based_on in self._styles and self._styles[based_on] not in owners:
            owners.append(self._styles[based_on])
            based_on = _value(owners[-1], "basedOn")

        def inherited(path: str) -> str:
            return next((value for owner in owners if (value := _value(owner, path))), "")

        style = inherited("name").lower()
        if style == "title":
            return ["h1"]
        if (level := inherited("pPr/outlineLvl")) in tuple("012345678"):
            return [f"h{min(int(level) + 2, 6)}"]
        if inherited("pPr/numPr/numId") not in ("", "0"):
            # The styles "List Bullet 2" and so on are deeper than their numbering says.
            named = re.fullmatch(r"list \w+ (\d)", style)
            level = inherited("pPr/numPr/ilvl")[:1]
            depth = int(named[1]) if named else int(level) + 1 if level.isdecimal() else 1
            return ["ul"] * depth + ["li"]
        return ["p"]


def _value(element: Any, path: str) -> str | None:
    """The value of a property: "" if it has none, and None if the property is not there."""
    found = element.find(_qualified(path))
    return None if found is None else str(found.get(f"{_W}val", ""))


@cache
def _qualified(path: str) -> str:
    return "/".join(_W + step for step in path.split("/"))

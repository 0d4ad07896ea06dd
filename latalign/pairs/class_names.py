"""Class labels: which spellings are one class, their order, and which is the positive one."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence

from latalign.english.tables import DIRECTED, PARAPHRASE, YES_OR_NO
from latalign.errors import InputError
from latalign.files.cells import LONGEST_NAME
from latalign.pairs.dataset import Label, Pairs, Target

MAX_CLASSES = 100

_RANKS = {
    name: rank
    for scale in (YES_OR_NO, PARAPHRASE, DIRECTED)
    for rank, names in enumerate(scale)
    for name in names.split()
}
_NEGATION = re.compile(r"(?:not|non|no)_?(.+)")
_STRAY = re.compile(r"[\u200b\ufeff]|(?<=[^\W\d]{2})\.$")
_PAIRS_COMPARED = 500


def class_key(label: Label) -> str:
    """What two spellings of one class share: " Yes." and "yes", or 1, "1.0" and True."""
    if len(text := str(label).strip()) > LONGEST_NAME:
        return text
    text = " ".join(unicodedata.normalize("NFKC", text).casefold().split())
    text = _STRAY.sub("", text) or text
    text = {"y": "yes", "n": "no"}.get(text, text)
    try:
        number = float({"true": "1", "false": "0"}.get(text, text))
    except ValueError:
        return text
    return str(int(number)) if math.isfinite(number) and number.is_integer() else text


def known_order(classes: Iterable[Label]) -> list[Label] | None:
    """The classes from the least to the most alike, if they are numbers or well-known names."""
    keys = {label: class_key(label) for label in classes}
    try:
        return sorted(keys, key=lambda label: float(keys[label]))
    except ValueError:
        ranks = {_rank(key): label for label, key in keys.items()}
    known = {rank: label for rank, label in ranks.items() if rank is not None}
    return [known[rank] for rank in sorted(known)] if len(known) == len(keys) else None


def sound_symmetric(classes: Sequence[Label]) -> bool:
    """Whether the names are those of paraphrase or duplicate detection."""
    names = {_without_negation(class_key(label)) for label in classes}
    usual = " ".join(PARAPHRASE + (YES_OR_NO if len(classes) == 2 else ()))
    return names <= set(usual.split())


def class_target(
    pairs: Pairs, labels: Sequence[Label], given: Iterable[Label] | None, positive: Label | None
) -> Target:
    """The classes of these labels, in the given order or else the one that their names imply."""
    found = distinct_classes(labels)
    if given is None:
        order = known_order(found.values())
    else:
        order = _as_labelled(list(given), labels, found)
    classes = order or sorted(found.values(), key=class_key)
    if len(classes) < 2:
        spellings = sorted(set(labels), key=str) if given is None else []
        note = f" ({merging_note([spellings])})" if len(spellings) > 1 else ""
        raise InputError(
            f"every label is {classes[0]!r}{note}; learning needs at least two classes"
        )
    if len(classes) > MAX_CLASSES:
        raise InputError(
            f"the labels have {len(classes):,} different values, and the limit is "
            f"{MAX_CLASSES} classes; are they scores, or the wrong column?"
        )
    if len(classes) > 2:
        if positive is not None:
            raise InputError(f"a positive class needs two classes, not {list_classes(classes)}")
        return Target("classification", classes=tuple(classes), ordered=order is not None)

    index: int | None
    if positive is None:
        index = 1 if order else _likely_positive(pairs, labels, classes)
    elif (index := find_class(positive, classes)) is None:
        raise InputError(f"the positive class {positive!r} is not one of {list_classes(classes)}")
    if given is None:
        classes, index = [classes[1 - index], classes[index]], 1
    return Target("classification", classes=tuple(classes), ordered=True, positive=index)


def distinct_classes(labels: Iterable[Label]) -> dict[str, Label]:
    """Each class's commonest spelling, by its key."""
    spellings: dict[str, Label] = {}
    for label, _ in sorted(Counter(labels).items(), key=lambda item: (-item[1], str(item[0]))):
        spellings.setdefault(class_key(label), label)
    return spellings


def find_class(label: Label, classes: Sequence[Label]) -> int | None:
    """The class spelt exactly so, or else the only one that differs in spelling alone."""
    for key in (str, class_key):
        found = [index for index, name in enumerate(classes) if key(name) == key(label)]
        if len(found) == 1:
            return found[0]
    return None


def class_index(target: Target, label: Label) -> int:
    """The model's class that a user named."""
    if not target.classes:
        raise InputError(f"this is a {target.kind} model, so it has no class '{label}'")
    if (index := find_class(label, target.classes)) is None:
        raise InputError(f"the model has no class '{label}'; it has {list_classes(target.classes)}")
    return index


def merging_note(merged: Sequence[Sequence[Label]]) -> str:
    """Given the spellings of each class that has several."""
    listed = "; so do ".join(
        list_classes(spellings) + " count as one class" * (index == 0)
        for index, spellings in enumerate(merged[:3])
    )
    return f"the labels {listed}; to keep them apart, list every class in --classes (classes=)"


def list_classes(classes: Sequence[Label]) -> str:
    return ", ".join(map(repr, classes[:8])) + (", …" if len(classes) > 8 else "")


def _as_labelled(
    given: list[Label], labels: Sequence[Label], commonest: dict[str, Label]
) -> list[Label]:
    """The classes as the labels spell them. Two that differ in spelling alone stay apart."""
    uses, exact = Counter(map(class_key, given)), {str(label): label for label in set(labels)}
    classes = [
        exact.get(str(name), name) if uses[key] > 1 else commonest.get(key, name)
        for name, key in zip(given, map(class_key, given), strict=True)
    ]
    if len(set(classes)) < len(classes):
        raise InputError(f"the classes {list_classes(classes)} name one class twice")
    return classes


def _snake_case(key: str) -> str:
    return re.sub(r"(?<=\w)[ -](?=\w)", "_", key)


def _without_negation(key: str) -> str:
    negated = _NEGATION.fullmatch(_snake_case(key))
    return negated[1] if negated and _RANKS.get(negated[1]) == 2 else _snake_case(key)


def _rank(key: str) -> int | None:
    name = _snake_case(key)
    return _RANKS.get(name) if _without_negation(key) == name else 0


def _likely_positive(pairs: Pairs, labels: Sequence[Label], classes: Sequence[Label]) -> int:
    """Of two unfamiliar classes, the one whose name says so, or whose texts are more alike."""
    keys = [class_key(label) for label in classes]
    for index, (key, other) in enumerate((keys, keys[::-1])):
        negated = _NEGATION.fullmatch(_snake_case(other))
        if (negated and negated[1] == _snake_case(key)) or _rank(key) == 2 or _rank(other) == 0:
            return index
    first = {label: class_key(label) == keys[0] for label in set(labels)}
    likeness = []
    for wanted in (True, False):
        rows = [i for i, label in enumerate(labels) if first[label] == wanted][:_PAIRS_COMPARED]
        likeness.append(sum(_shared_trigrams(pairs.a[i], pairs.b[i]) for i in rows) / len(rows))
    return int(likeness[1] >= likeness[0])


def _shared_trigrams(a: str, b: str) -> float:
    left, right = ({text[i : i + 3] for i in range(len(text))} for text in (a.lower(), b.lower()))
    return len(left & right) / max(len(left | right), 1)

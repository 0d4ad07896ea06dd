"""The parts that report pages are made of. Arguments named `html` are markup; all else is text."""

from collections.abc import Iterable, Mapping, Sequence

from latalign import __version__
from latalign.explanation import breakdown
from latalign.models.file import fingerprint
from latalign.models.protocol import Explains, Model, Weight
from latalign.reports.markup import PAGE_END, asset, escape, page_start, tone
from latalign.reports.weights import by_strength, value_titles
from latalign.storage import PathLike, atomic_path

_WEIGHTS_SHOWN = 10


def write_page(path: PathLike, title: str, model: Model, subject: str, html: Iterable[str]) -> None:
    about = (
        f"{escape(subject)} · method <b>{escape(model.method)}</b> · "
        f"model fingerprint <code>{fingerprint(model)}</code> · latalign {__version__}"
    )
    with atomic_path(path) as scratch, scratch.open("w", encoding="utf-8") as file:
        file.write(page_start(title, asset("report.js")))
        file.write(f"<header><h1>{escape(title)}</h1><p>{about}</p></header>\n")
        file.writelines(html)
        file.write(PAGE_END)


def tiles(figures: Mapping[str, str]) -> str:
    items = (f"<div><dt>{escape(k)}</dt><dd>{escape(v)}</dd></div>" for k, v in figures.items())
    return f'<dl class="tiles">{"".join(items)}</dl>\n'


def card(title: str, html: str, note: str = "") -> str:
    hint = f'<p class="note">{escape(note)}</p>' if note else ""
    return f"<section><h2>{escape(title)}</h2>{hint}{html}</section>\n"


def grid(html: Iterable[str]) -> str:
    cards = "".join(html)
    return cards and f'<div class="cards">{cards}</div>\n'


def table(titles: Sequence[object], html: Iterable[Sequence[str]], style: str = "") -> str:
    head = "".join(f"<th>{escape(title)}</th>" for title in titles)
    body = "".join(f"<tr>{''.join(f'<td>{cell}</td>' for cell in row)}</tr>" for row in html)
    return (
        f'<div class="scroll"><table class="{style}" style="--columns:{len(titles)}">'
        f"<thead><tr>{head}</tr></thead><tbody>{body}</tbody></table></div>"
    )


def bar(value: float, peak: float, label: str, style: str = "") -> str:
    share = 100 * abs(value) / peak if peak else 0
    return (
        f'<span class="measure"><b>{escape(label)}</b><span>'
        f'<i class="{style or tone(value)}" style="width:{share:.0f}%"></i></span></span>'
    )


def filter_button(label: object, tag: str, style: str = "") -> str:
    """Narrows the table of pairs to the rows with this tag."""
    inline = f' style="{style}"' if style else ""
    return f'<button data-filter="{escape(tag)}"{inline}>{escape(label)}</button>'


def weight_cards(model: Model) -> str:
    """Word weights are listed apart, as they are many and on a scale of their own."""
    if not isinstance(model, Explains):
        return ""
    ranked = by_strength(model.weights())
    kinds = {
        "Strongest weights": [weight for weight in ranked if not weight.words],
        "Strongest weights of single words and word pairs": [w for w in ranked if w.words],
    }
    titles = value_titles(model.target, ranked)
    cards = [
        card(title, _weight_table(titles, weights[:_WEIGHTS_SHOWN]))
        for title, weights in kinds.items()
        if weights
    ]
    return grid(cards) if len(titles) == 1 else "".join(grid([each]) for each in cards)


def _weight_table(titles: list[str], weights: list[Weight]) -> str:
    peak = max(abs(value) for weight in weights for value in weight.values)
    decimals = max(2, breakdown.decimals_for(peak, 3))
    rows = [
        [escape(weight.name), *(bar(v, peak, breakdown.signed(v, decimals)) for v in weight.values)]
        for weight in weights
    ]
    return table(["feature", *titles], rows, "even weights")

"""The parts that report pages are made of. Arguments named `html` are markup; all else is text."""

from collections.abc import Iterable, Mapping, Sequence

from latalign import __version__
from latalign.explanation.effects import Effect, sample_for_effects
from latalign.models.file import fingerprint
from latalign.models.protocol import Explains, Model
from latalign.pairs.dataset import Pairs, Target
from latalign.reports.effects import HEADINGS, TITLES, describe, effect_rows
from latalign.reports.markup import PAGE_END, asset, escape, page_start, tone
from latalign.storage import PathLike, atomic_path

_EFFECTS_SHOWN = 10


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


def weight_cards(model: Model, pairs: Pairs | None = None) -> str:
    """The effects of the model's features on a sample of `pairs`, or else on its training pairs."""
    if not isinstance(model, Explains):
        return ""
    effects = model.effects([sample_for_effects(pairs)] if pairs else None)
    if effects.source == "given":
        effects = effects._replace(source="page")
    cards = [
        card(
            TITLES[by],
            _effect_table(by, found[:_EFFECTS_SHOWN], model.target),
            describe(effects, model.target) if by == "feature" else "",
        )
        for by, found in effects.tables.items()
        if found
    ]
    return grid(cards[:1]) + grid(cards[1:])


def _effect_table(by: str, effects: Sequence[Effect], target: Target) -> str:
    examples, rows = any(effect.example for effect in effects), []
    for effect, (name, size, *rest) in zip(effects, effect_rows(effects, target), strict=True):
        style = {"raises": "up", "lowers": "down"}.get(effect.direction(target), "either")
        meaning = effect.meaning and f"<small>{escape(effect.meaning)}</small>"
        cells = [escape(name) + meaning, bar(effect.size, effects[0].size, size, style)]
        rows.append(
            [*cells, *map(escape, rest), *[f"<bdi>{escape(effect.example)}</bdi>"] * examples]
        )
    return table([by, *HEADINGS] + ["where it counts most"] * examples, rows, "weights")

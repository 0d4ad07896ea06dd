"""The options that several commands share to load or to configure a model."""

from typing import TYPE_CHECKING, Any

import click

from latalign.cli.console import announce_compiling
from latalign.cli.option_sets import bundle, option
from latalign.errors import InputError

if TYPE_CHECKING:
    from latalign.models.protocol import Model

_RUNTIME = (
    option("--threads", "n_jobs", type=click.IntRange(min=1), help="Threads to use [all cores].")
    | option("--truncate", is_flag=True, help="Cut over-long texts instead of stopping.")
    | option(
        "--device", type=click.Choice(["auto", "cpu", "cuda", "mps"]), help="Where torch runs."
    )
    | option("--vectors", metavar="FILE", help="Word vectors [built in].")
    | option("--ppdb", metavar="FILE", help="Paraphrase pairs [PPDB XL].")
    | option("--wordnet", metavar="PATH", help="WordNet's folder or zip file.")
    | option("--encoder", metavar="NAME", help="Hugging Face encoder or folder, for --sim context.")
)
_SAVED = option("--model", "model_path", metavar="PATH", help="A trained model [built in].")
_GLOSSARY = option("--glossary", metavar="FILE", help="Your own synonyms and opposites.")
_TRAINING = (
    option("--sim", metavar="S,…", help="Sources: vectors [default], ppdb, wordnet, context, none.")
    | option("--without", metavar="GROUP,…", help="Feature groups to drop.")
    | option("--solver", type=click.Choice(["assignment", "ilp"]), help="[default: assignment]")
    | option("--set", "assignments", metavar="NAME=VALUE", multiple=True, help="Any other setting.")
)


def _settings(assignments: tuple[str, ...] = (), **options: Any) -> dict[str, Any]:
    settings = {name: value for name, value in options.items() if value not in (None, False)}
    for text in assignments:
        name, equals, value = text.partition("=")
        if not equals:
            raise InputError(f"--set takes NAME=VALUE, not '{text}'")
        settings[name.strip()] = value.strip()
    announce_compiling()
    return settings


def _model(model_path: str | None, glossary: str | None, **options: Any) -> "Model":
    from latalign.embeddings.glossary import read_glossary
    from latalign.models.file import load_model
    from latalign.models.protocol import explainer

    if options["truncate"] and click.get_current_context().params.get("skip_long"):
        raise click.UsageError("give --truncate or --skip-long, not both")
    model = load_model(model_path, **_settings(**options))
    if glossary is not None:
        explainer(model).add_glossary(*read_glossary(glossary))
    return model


with_model = bundle("model", _model, _SAVED | _GLOSSARY | _RUNTIME)
with_settings = bundle("settings", _settings, _TRAINING | _RUNTIME)

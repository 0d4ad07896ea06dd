"""The options that several commands share to load or to configure a model."""

import functools
from typing import TYPE_CHECKING, Any

import click

from latalign.cli.console import announce_compiling
from latalign.cli.option_sets import Command, Options, adding, take
from latalign.errors import InputError

if TYPE_CHECKING:
    from latalign.models.protocol import Model

_RUNTIME: Options = {
    "n_jobs": click.option(
        "--threads", "n_jobs", type=click.IntRange(min=1), help="Threads to use [all cores]."
    ),
    "truncate": click.option(
        "--truncate", is_flag=True, default=None, help="Cut over-long texts instead of stopping."
    ),
    "device": click.option(
        "--device", type=click.Choice(["auto", "cpu", "cuda", "mps"]), help="Where torch runs."
    ),
    "vectors": click.option("--vectors", metavar="FILE", help="Word vectors [built in]."),
    "ppdb": click.option("--ppdb", metavar="FILE", help="Paraphrase pairs [PPDB XL]."),
    "wordnet": click.option("--wordnet", metavar="PATH", help="WordNet's folder or zip file."),
    "encoder": click.option(
        "--encoder", metavar="NAME", help="Hugging Face encoder or folder, for --sim context."
    ),
}
_TRAINING: Options = {
    "sim": click.option(
        "--sim", metavar="S,…", help="Sources: vectors [default], ppdb, wordnet, context, or none."
    ),
    "without": click.option("--without", metavar="GROUP,…", help="Feature groups to drop."),
    "solver": click.option(
        "--solver", type=click.Choice(["assignment", "ilp"]), help="[default: assignment]"
    ),
}


def with_model(command: Command) -> Command:
    """Add `--model` and the run-time options; the command receives the loaded `model`."""

    @click.option("--model", "model_path", metavar="PATH", help="A trained model [built in].")
    @click.option("--glossary", metavar="FILE", help="Your own synonyms and opposites.")
    @adding(_RUNTIME)
    @functools.wraps(command)
    def wrapper(model_path: str | None, glossary: str | None, **arguments: Any) -> None:
        options = _given(arguments, _RUNTIME)
        if options.get("truncate") and arguments.get("skip_long"):
            raise click.UsageError("give --truncate or --skip-long, not both")
        command(model=_load(model_path, glossary, options), **arguments)

    return wrapper


def with_settings(command: Command) -> Command:
    """Add the options that configure a method; the command receives them as `settings`."""

    @adding(_TRAINING)
    @click.option(
        "--set", "assignments", metavar="NAME=VALUE", multiple=True, help="Any other setting."
    )
    @adding(_RUNTIME)
    @functools.wraps(command)
    def wrapper(assignments: tuple[str, ...], **arguments: Any) -> None:
        settings = _given(arguments, _TRAINING | _RUNTIME)
        settings |= dict(map(split_assignment, assignments))
        announce_compiling()
        command(settings=settings, **arguments)

    return wrapper


def split_assignment(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not equals:
        raise InputError(f"--set takes NAME=VALUE, not '{text}'")
    return name.strip(), value.strip()


def _load(path: str | None, glossary: str | None, options: dict[str, Any]) -> "Model":
    from latalign.models.file import load_model
    from latalign.models.protocol import explainer

    announce_compiling()
    model = load_model(path, **options)
    if glossary is not None:
        from latalign.embeddings.glossary import read_glossary

        explainer(model).add_glossary(*read_glossary(glossary))
    return model


def _given(arguments: dict[str, Any], options: Options) -> dict[str, Any]:
    return {name: value for name, value in take(arguments, options).items() if value is not None}

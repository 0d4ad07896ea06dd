"""`latalign embed`: train, specialise and evaluate word vectors."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import click

from latalign.arrays import Array
from latalign.cli.console import announce_compiling, note, show_progress
from latalign.cli.option_sets import Command, Decorator
from latalign.cli.outputs import check_files
from latalign.files.download import public_file
from latalign.files.output import printable
from latalign.files.writing import print_json


def _count(flag: str, default: int, text: str, most: int | None = None) -> Decorator:
    return click.option(flag, type=click.IntRange(1, most), default=default, help=text)


_out = click.option(
    "-o", "--out", metavar="FILE", required=True, help="Where to write: word2vec text, or .bin."
)
_seed = click.option(
    "--seed", type=click.IntRange(0, 2**32 - 1), default=0, help="The same seed, the same vectors."
)
_vectors = click.option("--vectors", metavar="FILE", help="Word vectors [built in].")


def _from_corpus(function: Command) -> Command:
    for option in (
        _seed,
        _count("--max-words", 100_000, "Keep only this many of the commonest words."),
        _count("--min-count", 2, "Leave out words that occur fewer times."),
        _count("--epochs", 15, "Passes over the corpus."),
        _count("--window", 5, "Neighbours on each side of a word.", most=1000),
        _count("--dim", 100, "Numbers in a vector.", most=4096),
        _out,
        click.argument("corpus", nargs=-1, required=True),
    ):
        function = option(function)
    return function


@click.group("embed", context_settings={"show_default": True})
def command() -> None:
    """Train, specialise and evaluate word vectors."""
    announce_compiling()


@command.command()
@_from_corpus
def skipgram(**options: Any) -> None:
    """Train skip-gram vectors on your own texts: files with one a line, or tables."""
    from latalign.embeddings.needs_gensim import require_gensim
    from latalign.embeddings.skipgram import train_skipgram

    require_gensim("embed skipgram", "embed glove")
    _train(train_skipgram, **options)


@command.command()
@_from_corpus
def glove(**options: Any) -> None:
    """Train GloVe vectors on your own texts: files with one a line, or tables."""
    from latalign.embeddings.glove import train_glove

    _train(train_glove, **options)


@command.command()
@_out
@_vectors
@click.option("--ppdb", metavar="FILE", help="Paraphrase pairs [PPDB XL, without --glossary].")
@click.option("--glossary", metavar="FILE", help="Your own synonyms and opposites.")
@_count("--epochs", 5, "Passes over the pairs.")
@_seed
def paragram(
    out: str, vectors: str | None, ppdb: str | None, glossary: str | None, epochs: int, seed: int
) -> None:
    """Move the vectors of paraphrases together."""
    from latalign.embeddings.glossary import read_glossary
    from latalign.embeddings.paragram import specialise
    from latalign.embeddings.ppdb import load_paraphrases
    from latalign.embeddings.vectors import load_vectors

    check_files(out)
    synonyms, opposites = ([], []) if glossary is None else read_glossary(glossary)
    if ppdb is not None or glossary is None:
        synonyms += load_paraphrases(ppdb).pairs()
    start = load_vectors(vectors)
    with show_progress() as progress:
        result = specialise(start, synonyms, opposites, epochs=epochs, seed=seed, progress=progress)
    total = len(synonyms) + len(opposites)
    note(f"trained on {result.pairs_used:,} of {total:,} pairs: those of two known words")
    _save(out, result.words, result.matrix)


@command.command("eval")
@_vectors
@click.option(
    "--ratings",
    metavar="FILE",
    multiple=True,
    help="Rows of two words and a number [SimLex-999 and WordSim-353].",
)
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
def evaluate(vectors: str | None, ratings: tuple[str, ...], as_json: bool) -> None:
    """Compare cosines with people's ratings of word pairs."""
    from latalign.embeddings.vectors import load_vectors
    from latalign.embeddings.word_similarity import PUBLIC_RATINGS, agreement, read_ratings

    loaded = load_vectors(vectors)
    paths = {name: Path(name) for name in ratings} or {
        name: public_file(file) for name, file in PUBLIC_RATINGS.items()
    }
    results = {name: agreement(loaded, read_ratings(path)) for name, path in paths.items()}
    if as_json:
        return print_json({name: result._asdict() for name, result in results.items()})
    width = max(len(printable(name)) for name in results)
    for name, (spearman, covered, pairs) in results.items():
        figure = "undefined" if spearman is None else f"{spearman:.3f}"
        click.echo(
            f"{printable(name):{width}}  Spearman {figure}  "
            f"on {covered:,} of {pairs:,} pairs ({covered / pairs:.0%} coverage)"
        )


def _train(
    trainer: Callable[..., Array],
    corpus: Sequence[str],
    out: str,
    min_count: int,
    max_words: int,
    **settings: int,
) -> None:
    from latalign.embeddings.corpus import read_corpus

    check_files(out, *corpus)
    with show_progress() as progress:
        texts = read_corpus(corpus, min_count, max_words, progress)
        matrix = trainer(texts, progress=progress, **settings)
    note(f"trained on {len(texts.ids):,} tokens")
    _save(out, texts.words, matrix)


def _save(out: str, words: Sequence[str], matrix: Array) -> None:
    from latalign.embeddings.vector_formats import write_vector_file

    write_vector_file(out, words, matrix)
    note(
        f"saved {len(words):,} vectors of {matrix.shape[1]} numbers; use them with --vectors {out}"
    )

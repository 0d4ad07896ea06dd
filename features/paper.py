"""The feature set of the method `paper`: conjunctions and one similarity, divided by n + m."""

from latalign.arrays import Record
from latalign.compiled import inlined
from latalign.features.links import MOST_SOURCES, SOURCE_MEANING, conjoin_linked
from latalign.features.rows import SCALE_COUNT, Family, begin, emit, has
from latalign.features.unaligned import conjoin_unaligned
from latalign.reading import layouts as r
from latalign.reading.layouts import Pair

PAPER = Family(0)

SOURCES = min(PAPER.add(f"source {k}", "sources", SOURCE_MEANING, 1.0) for k in range(MOST_SOURCES))
COSINE = PAPER.add(
    "similarity: vectors", "vectors", "The cosine of the linked words' vectors.", start=1.0
)
PPDB = PAPER.add(
    "similarity: ppdb", "ppdb", "The words are the same or listed as paraphrases.", start=1.0
)
WORDNET = PAPER.add(
    "similarity: wordnet", "wordnet", "The words are the same or WordNet synonyms.", start=1.0
)
CONTEXT = PAPER.add(
    "similarity: context", "context", "The encoder's cosine of the linked words.", start=1.0
)


@inlined
def link_features(row: Record, pair: Pair, i: int, j: int) -> None:
    """Fill `row` for the link of a's word i and b's word j."""
    cell = pair.cells[i * pair.m + j]
    _begin(row, pair, i, pair.n + j)
    conjoin_linked(row, pair)
    emit(row, COSINE, cell.cosine)
    emit(row, PPDB, has(cell.relations, r.IDENTICAL | r.PARAPHRASE))
    emit(row, WORDNET, has(cell.relations, r.IDENTICAL | r.LEMMA | r.SYNONYM))
    emit(row, CONTEXT, cell.context)
    for source in range(pair.custom.shape[1]):
        emit(row, SOURCES + source, pair.custom[i * pair.m + j, source])


@inlined
def unaligned_features(row: Record, pair: Pair, k: int) -> None:
    """Fill `row` for the pair's token k."""
    _begin(row, pair, k if k < pair.n else -1, -1 if k < pair.n else k)
    conjoin_unaligned(row, pair, k)


@inlined
def _begin(row: Record, pair: Pair, a: int, b: int) -> None:
    begin(row, a, b)
    row.conjunction_scale = 1 / (pair.n + pair.m)
    for scale in range(SCALE_COUNT):
        row.scales[scale] = row.conjunction_scale * (scale == 0)

"""From claims and their sources to a row of inputs for each word."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from latalign.arrays import Array
from latalign.checking.aligning import Links, link_words
from latalign.checking.claims import Claim
from latalign.checking.conflicts import decisive_words, is_misplaced
from latalign.checking.context import context_vectors
from latalign.checking.costs import STEPS_PER_UNIT, quantized
from latalign.checking.cues import Sentences, claim_cues, word_cues
from latalign.checking.encoder import ClaimEncoder
from latalign.checking.grid import Grid
from latalign.checking.passages import Passage, read_passage
from latalign.checking.search import find_candidates
from latalign.checking.settings import Design
from latalign.checking.sources import Library, ReadSources
from latalign.checking.wordings import read_wordings
from latalign.compiled.cosines import UNIT
from latalign.embeddings.context import load_encoder
from latalign.embeddings.encoder_conventions import Conventions
from latalign.errors import InputError
from latalign.features.catalogue import FEATURE_COUNT, FEATURES
from latalign.models.aligner.model import Aligner

_VECTOR_LENGTH = 4.0


class Examined(NamedTuple):
    """Some texts, each searched for in its sources and aligned to what was found."""

    sources: Sequence[ReadSources]
    first: Array
    """The claims of text k are those from first[k] up to first[k + 1]."""
    claims: list[Claim]
    text: Passage
    candidates: Array
    """(claim, rank): a premise of its sources, or -1."""
    searched: Array
    """For each claim, how many words of its sources."""
    copied: Array
    """For each claim, whether its sources have that very sentence."""
    linked: Array
    grids: dict[int, Grid]
    """Of each claim that has words and candidates."""
    links: Links | None
    near: dict[int, Array]
    """For each cell of a grid, how well the word's neighbours stand round the token."""
    decisive: Array
    """For each word, its share of its sentence's conflicts that nothing may outvote."""
    inputs: Array


class Examiner:
    def __init__(
        self,
        aligner: Aligner,
        design: Design,
        claim_encoder: ClaimEncoder | None = None,
        folder: str | None = None,
    ) -> None:
        """The design's encoder, if it has one, is in the `folder` or else on the hub."""
        self.aligner, self.design, self.claim_encoder = aligner, design, claim_encoder
        self._wordings, self._encoder = read_wordings(design.wordings), None
        if saved := design.encoder:
            conventions = Conventions(**saved["conventions"])
            self._encoder = load_encoder(folder or saved["name"], saved["fingerprint"], conventions)
        elif folder:
            raise InputError("this model reads with no encoder; --encoder is for --sim context")
        self.library = Library(aligner.reader, design.with_context)
        index_of = {feature.name: index for index, feature in FEATURES.items()}
        self._columns = np.full(FEATURE_COUNT, -1, np.int64)
        self._columns[[index_of[name] for name in design.features]] = range(len(design.features))

    def examine(self, sources: Sequence[ReadSources], texts: Sequence[list[Claim]]) -> Examined:
        reader, first = self.aligner.reader, np.cumsum([0, *map(len, texts)])
        claims = [claim for own in texts for claim in own]
        text = read_passage(reader, [claim.text for claim in claims])
        topics = read_passage(reader, [x for c in claims for x in (c.question, c.before, c.beside)])
        found = find_candidates(sources, first, text, topics)
        of_claims = [read for read, own in zip(sources, texts, strict=True) for _ in own]
        features = np.zeros((len(text.ids), len(self.design.features)), np.float32)
        searched = of_claims, text, topics, found.premises, self._columns
        linked, grids, links = link_words(self.aligner, self._wordings, *searched, features)
        within = Sentences(text)
        cues = word_cues(within, text, found.standing, linked, found.sizes)
        cues |= claim_cues(text, claims, linked, grids)
        best = zip(claims, of_claims, found.premises[:, 0].tolist(), strict=True)
        misplaced = [k >= 0 and is_misplaced(claim, read.premises[k]) for claim, read, k in best]
        decisive = decisive_words(within, cues, linked, np.array(misplaced, bool))
        decisive = decisive / within.total(decisive).clip(1)
        names = self.design.cues or list(cues)
        self.design = self.design._replace(cues=names)
        for name in names - cues.keys():
            raise InputError(f"the model uses the cue {name!r} of a newer latalign; upgrade it")
        vectors = text.facts.units[text.ids, : self.design.vector_width] * (_VECTOR_LENGTH / UNIT)
        chosen = np.array([cues[name] for name in names], np.float32).T
        blocks: list[Array] = [features, chosen, vectors]
        near: dict[int, Array] = {}
        if self.claim_encoder:
            rounded = quantized(chosen) / np.float32(STEPS_PER_UNIT)
            blocks.append(np.zeros((len(text.ids), self.claim_encoder.width), np.float32))
            for k, grid in grids.items():
                own = slice(text.first[k], text.first[k + 1])
                blocks[-1][own], near[k] = self.claim_encoder.encode(grid, rounded[own])
        if self._encoder:
            blocks.append(context_vectors(self._encoder, of_claims, found.premises, text))
        inputs = quantized(np.hstack(blocks))
        copied = [read.repeats(claim) for read, claim in zip(of_claims, claims, strict=True)]
        of_each = found.premises, found.sizes, np.array(copied, bool)
        return Examined(
            sources, first, claims, text, *of_each, linked, grids, links, near, decisive, inputs
        )


def span_offsets(examined: Examined) -> tuple[Array, Array]:
    """Where in its text each word stands, with the rest of its value, term or bare answer."""
    text, claims, linked = examined.text, examined.claims, examined.linked
    starts, ends = (
        np.where(linked["span_end"], linked[f"span_{end}"], text.spans[end]).astype(np.int64)
        for end in ("start", "end")
    )
    for claim, bounds in zip(claims, pairwise(text.first.tolist()), strict=True):
        own, places = slice(*bounds), np.frombuffer(claim.said.places, np.int32)
        if claim.answer:
            starts[own], ends[own] = claim.said.locate(*claim.answer)
        else:
            starts[own], ends[own] = places[starts[own]], places[ends[own] - 1] + 1
    return starts, ends

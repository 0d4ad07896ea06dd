"""Lists the commonest words of the entailment sets' training sentences, as they are written.

python -m recipes.common_words

The list only saves time: no score depends on it.
"""

import numpy as np

from latalign.datasets.catalogue import load_task
from latalign.english.words import COMMON_WORDS_FILE
from latalign.text.tokenizer import scan, written_words

WORDS = 50_000

if __name__ == "__main__":
    pairs = load_task("nli-mix").train.pairs
    texts = sorted({*pairs.a, *pairs.b})
    tokens = scan(texts)
    _, places, counts = np.unique(tokens.keys, return_index=True, return_counts=True)
    words = written_words(texts, tokens, places[np.argsort(-counts, kind="stable")])
    plain = [word for word in words if word.isascii() and word.isalnum()]
    COMMON_WORDS_FILE.write_text("\n".join(sorted(plain[:WORDS])) + "\n", encoding="utf-8")

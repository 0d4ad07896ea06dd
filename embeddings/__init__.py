"""What is known about words: vectors, paraphrases, WordNet and contextual encoders."""

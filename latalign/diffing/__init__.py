"""`diff`: pairing the sentences of two versions, and telling rewording from change."""

"""Why a pair got its score, as plain data."""

"""Why a pair got its score: read off the arrays that scored it, and kept as plain data."""

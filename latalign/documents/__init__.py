"""Documents in any format, as sentences that keep their place and their context."""

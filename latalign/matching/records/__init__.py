"""The model that `match --learn` makes: a link for each field, weighed without labels."""

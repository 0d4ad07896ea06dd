"""All that the package knows of English: word lists, the words of values, and units."""

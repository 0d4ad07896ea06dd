"""Reading numbers, amounts, dates, times and codes from the characters as written."""

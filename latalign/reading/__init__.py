"""Reading texts: from tokens to the arrays that compiled code scores."""

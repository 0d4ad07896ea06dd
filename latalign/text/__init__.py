"""From strings to tokens with character offsets."""

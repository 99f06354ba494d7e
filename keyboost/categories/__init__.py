"""The category tree, the keyword file, keyword matching and the user's own labels."""

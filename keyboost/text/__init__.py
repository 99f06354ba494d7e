"""From strings to sparse matrices: normalising, segmenting, keyword matching and counting."""

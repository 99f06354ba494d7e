"""From strings to sparse matrices: folding, segmenting, keyword matching and counting."""

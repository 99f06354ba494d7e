"""From strings to sparse matrices: normalising, segmenting and counting."""

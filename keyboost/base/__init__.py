"""Small helpers that every other folder needs, such as errors, argument checks and threads."""

"""Seeing what is in the data and how far to trust the labels: data first, formatting apart."""

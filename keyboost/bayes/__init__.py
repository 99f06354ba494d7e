"""Naive Bayes, shrinkage and EM: arrays in, arrays out."""

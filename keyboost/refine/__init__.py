"""The second stage: supervised models, trained on bootstrapped or true labels."""

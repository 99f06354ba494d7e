"""Features, the kinds of model, ranking, `Classifier` and the model file."""

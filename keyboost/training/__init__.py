"""The training pipeline, and its scikit-learn estimator."""

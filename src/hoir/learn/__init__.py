"""Reducers and classifiers. Each follows the estimator contract of scikit-learn."""

"""scikit-learn's classifiers as models here, and our models as classifiers there."""

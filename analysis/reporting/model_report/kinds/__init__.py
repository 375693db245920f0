"""A module for each kind of model, named as a study file names it, with a class ``Kind``."""

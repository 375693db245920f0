"""The parts of the model report: its rows and models, then a module for each section."""

"""Opening a saved model of any kind and version, and scoring a file with it."""

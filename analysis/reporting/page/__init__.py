"""An executed notebook as one HTML file that needs no network."""

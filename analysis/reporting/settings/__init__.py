"""One module for each bundled notebook, named like it but without the number."""

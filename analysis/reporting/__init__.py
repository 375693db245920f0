"""From a notebook and its settings to a shareable report."""

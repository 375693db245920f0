"""The bootstrap correction of apparent performance."""

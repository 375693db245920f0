"""The JSON that stands beside a report."""

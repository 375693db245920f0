"""The report of ``workbook validate``: a saved model on a later file."""

"""A model as code for other programs: SQL, SAS and spreadsheet formulas."""

"""Running a notebook, and putting its report in place."""

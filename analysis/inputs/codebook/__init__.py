"""What each column's cells mean: its type, scale, levels and gaps.

Only `inference` looks at a whole column, and only once, to write its `Entry`. From then on
`cells.read_column` reads each cell through that entry, whatever the other rows hold.
"""

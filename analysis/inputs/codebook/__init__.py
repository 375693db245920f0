"""What each column's cells mean: its type, scale, levels and gaps."""

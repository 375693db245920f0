"""Arrays in, arrays out. All numba code lives here."""

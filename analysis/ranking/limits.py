"""The sizes past which a method that visits every pair is refused."""

MAX_DIFFERENCE_CELLS = 30_000_000
MAX_SIGMOID_PAIRS = 50_000_000
MAX_EFFORT = 1_000

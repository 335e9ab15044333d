"""From parameters to the example table."""

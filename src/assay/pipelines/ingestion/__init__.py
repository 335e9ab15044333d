"""From raw cells to a typed table and its input schema."""

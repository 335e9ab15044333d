"""From cells to typed columns with roles, and the schema that repeats those decisions."""

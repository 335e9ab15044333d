"""From the leading candidate to tuned ones."""

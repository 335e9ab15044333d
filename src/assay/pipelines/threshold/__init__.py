"""From the champion back to the point where its threshold is chosen."""

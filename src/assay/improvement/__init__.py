"""What to change so that fewer parts go bad: process windows, and what-if on given rows."""

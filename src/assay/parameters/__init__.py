"""Settings: their types, the flags that set them, and how their layers merge."""

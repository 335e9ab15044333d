"""Users' names as Assay compares them, and figures as people read them."""

"""Reading tables, typing their columns, checking them and splitting their rows."""

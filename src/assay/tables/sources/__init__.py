"""Where a table comes from: a file, a folder, a glob or a database."""

"""From several tables to one row for each part: joins, curves in long form, and history."""

"""From bytes to cells and back: delimited text, workbooks and Parquet."""

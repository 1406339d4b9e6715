"""Tables: CSV, Excel, Parquet and databases. Rows come in as notes, and results go out as rows."""

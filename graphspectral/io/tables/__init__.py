"""Tables of edges, as delimited text or as DataFrames."""

"""Files and other libraries' objects in, `Graph` out."""

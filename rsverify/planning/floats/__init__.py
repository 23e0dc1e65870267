"""Planning in floats, for MDPs too large for exact arithmetic. Nothing here is certified."""

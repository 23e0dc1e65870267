"""Planning in balls and exact returns, where every digit given is right."""

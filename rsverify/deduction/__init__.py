"""Proofs that are written line by line. They only build certificates; the kernel judges those."""

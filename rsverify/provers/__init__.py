"""Look for certificates and counterexamples. Nothing here is trusted: the kernel checks whatever it finds."""

"""One description of a verdict's evidence, from which the terminal, the report and the appendix are made."""

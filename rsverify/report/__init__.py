"""Results as a static site, and as plots."""

from rsverify.report.site import write_report

__all__ = ["write_report"]

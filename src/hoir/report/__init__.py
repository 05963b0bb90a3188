"""Pages and plots."""

from hoir.report.page import write_report

__all__ = ["write_report"]

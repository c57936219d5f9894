"""One HTML page on a model's accuracy, with nothing to fetch and no script."""

from edged.learn.report.page import render

__all__ = ["render"]

"""The local web app. It routes and shows; the workspace does the work."""

from hoir.web.server import serve

__all__ = ["serve"]

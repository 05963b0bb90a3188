"""OpenVINO, imported without its converter tool, which sends telemetry when it is imported."""

import sys

_TOOL = "openvino.tools.ovc"
_hidden = _TOOL not in sys.modules
if _hidden:
    sys.modules[_TOOL] = None  # type: ignore[assignment]
try:
    import openvino as ov
finally:
    if _hidden:
        del sys.modules[_TOOL]

__all__ = ["ov"]

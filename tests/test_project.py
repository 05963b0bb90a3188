import ast
import re
from pathlib import Path

import hoir

ROOT = Path(__file__).parents[1]


def test_imports_point_down_the_documented_layout():
    layout = (ROOT / "docs/architecture.md").read_text("utf-8").split("## Layout")[1]
    order = re.findall(r"`(\w+)(?:/|\.py)`", " ".join(re.findall(r"^\|(.*?)\|", layout, re.M)))
    for file in (ROOT / "src/hoir").rglob("*.py"):
        layer = file.relative_to(ROOT / "src/hoir").parts[0].removesuffix(".py")
        for node in ast.walk(ast.parse(file.read_text("utf-8"))):
            if isinstance(node, ast.ImportFrom) and node.module.startswith("hoir."):
                imported = node.module.split(".")[1]
                assert layer.startswith("__") or order.index(imported) >= order.index(layer), file


def test_every_public_name_loads():
    assert [getattr(hoir, name).__name__ for name in hoir.__all__] == hoir.__all__

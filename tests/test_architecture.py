import ast
import re
import subprocess
import sys

from tests.support import ROOT

# A package may import itself and those on a later line, as in docs/architecture.md.
LAYERS = [
    {"__main__", "__init__"},
    {"cli", "udfs"},
    {"addins"},
    {"workbench"},
    {"reports"},
    {"jobs"},
    {"api", "functions", "workbooks", "data"},
    {"views"},
    {"studies"},
    {"tables"},
    {"engine"},
    {"output"},
    {"cores", "errors", "language", "progress"},
]
DEPTH = {name: depth for depth, names in enumerate(LAYERS) for name in names}


def imports():
    """Each package, with each module that it imports."""
    for path in (ROOT / "xlcv").rglob("*.py"):
        package = path.relative_to(ROOT / "xlcv").parts[0].removesuffix(".py")
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.ImportFrom):
                yield package, node.module.split(".")
            elif isinstance(node, ast.Import):
                yield from ((package, alias.name.split(".")) for alias in node.names)


def test_imports_run_one_way():
    inner = {
        (package, [*module, "__init__"][1]) for package, module in imports() if module[0] == "xlcv"
    }
    assert {(a, b) for a, b in inner if a != b and DEPTH[a] >= DEPTH[b]} == set()


def imported_by(module):
    """The modules of xlcv that a module names, even if only for their types."""
    path = ROOT / module.replace(".", "/")
    source = (path / "__init__.py" if path.is_dir() else path.with_suffix(".py")).read_text("utf-8")
    nodes = (node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.ImportFrom))
    return {node.module for node in nodes if node.module.startswith("xlcv.")}


def test_nothing_that_the_families_build_on_imports_a_family():
    reached, new = set(), imported_by("xlcv.engine.families.base")
    while new:
        reached |= new
        new = set().union(*map(imported_by, new)) - reached
    assert "xlcv.engine.models.model" in reached
    assert {module for module in reached if ".families" in module} == set()


def test_workbooks_never_ask_which_family_a_fit_is_of():
    text = "".join(path.read_text("utf-8") for path in (ROOT / "xlcv/workbooks").rglob("*.py"))
    assert re.findall(r"isinstance\(.*, \w+Fit\b", text) == []


def test_the_engine_needs_numpy_alone():
    used = {module[0] for package, module in imports() if package == "engine"}
    assert used - sys.stdlib_module_names == {"numpy", "xlcv", "sklearn"}  # the last is optional


def test_no_package_uses_scipy():
    assert {package for package, module in imports() if module[0] == "scipy"} == set()


LIKE_A_BROWSER = """
import sys, threading, numpy as np
sys.modules.update(dict.fromkeys(["_multiprocessing", "scipy", "threadpoolctl", "sklearn"]))
threading.Thread.start = None
import xlcv.cores
xlcv.cores.HAS_THREADS = False
import xlcv.reports.running
from xlcv.reports.workers import map_in_order
x = np.random.default_rng(0).normal(size=(20_000, 3))
print(*xlcv.screen(x, x[:, 0] ** 2).kept, map_in_order(list, [1, 2], 8, "", repr))
"""


def test_screenings_and_reports_run_without_threads_or_processes():
    assert subprocess.check_output([sys.executable, "-c", LIKE_A_BROWSER]) == b"x1 [1, 2]\n"

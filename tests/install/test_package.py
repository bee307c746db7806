"""What is shipped, and what it says that it needs."""

import ast
import re
import subprocess
import sys
import tarfile
import tomllib
import zipfile

from tests.support import ROOT


def files_in(*folders):
    paths = (path for folder in folders for path in (ROOT / folder).rglob("*") if path.is_file())
    return {path.relative_to(ROOT).as_posix() for path in paths if "__pycache__" not in path.parts}


def build(target, source, into):
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", target, "-d", into], cwd=source, check=True
    )
    [built] = into.iterdir()
    return built


def test_the_sdist_and_its_wheel_hold_the_package_the_theme_and_the_demo(tmp_path):
    package, bundled = files_in("annotator"), {".streamlit/config.toml", *files_in("data/en", "data/zh")}
    with tarfile.open(build("sdist", ROOT, tmp_path / "sdist")) as sdist:
        names = {name.split("/", 1)[1] for name in sdist.getnames()}
        sdist.extractall(tmp_path / "source", filter="data")
    about = {"PKG-INFO", "pyproject.toml", "README.md", "data/README.md", ".gitignore"}
    assert names == package | bundled | about
    [source] = (tmp_path / "source").iterdir()
    with zipfile.ZipFile(build("wheel", source, tmp_path / "wheel")) as wheel:
        names = {name for name in wheel.namelist() if ".dist-info/" not in name}
    assert names == package | {f"annotator/bundled/{name}" for name in bundled}


def imported():
    for path in (ROOT / "annotator").rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                yield from (alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and not node.level:
                yield node.module


def test_what_is_imported_is_declared_and_the_reverse():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    extras = (
        line for name, lines in project["optional-dependencies"].items() if name != "dev" for line in lines
    )
    declared = {
        re.match(r"[\w-]+", line)[0].replace("-", "_") for line in (*project["dependencies"], *extras)
    }
    # pydantic pins its own core.
    needs_no_line = {*sys.stdlib_module_names, "annotator", "pydantic_core"}
    assert {name.split(".")[0] for name in imported()} - needs_no_line == declared

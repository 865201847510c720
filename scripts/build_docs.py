"""Builds the manual, the notebooks and an API reference into a site, in build/site."""

import importlib
import inspect
import pkgutil
import re
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import shadefit

ROOT = Path(__file__).resolve().parents[1]
SOURCE = ROOT / "build" / "site-source"
NOT_FOR_USERS = {"cli", "io", "plot"}


def signature_of(member: Any) -> str:
    """Without the types, which would bury the names."""
    try:
        parameters = inspect.signature(member).parameters.values()
    except (TypeError, ValueError):
        return ""
    kept = [p.replace(annotation=p.empty) for p in parameters if p.name != "self"]
    return str(inspect.Signature(kept))


def entry(name: str, member: Any, level: int) -> str:
    summary, _, rest = (inspect.getdoc(member) or "").partition("\n")
    call = f"```python\n{name}{signature_of(member)}\n```" if callable(member) else ""
    details = f"```text\n{rest.strip()}\n```" if rest.strip() else ""
    plain = summary if "`" in summary else re.sub(r"[*_$<]", r"\\\g<0>", summary)
    return "\n\n".join([f"{'#' * level} `{name}`", call, plain, details])


def reference(module: Any) -> Iterator[str]:
    yield f"# {module.__name__}\n\n{inspect.getdoc(module)}"
    for name, member in sorted(vars(module).items()):
        is_ours = str(getattr(member, "__module__", "")).startswith("shadefit")
        is_public = name in getattr(module, "__all__", [name]) or isinstance(
            member, shadefit.Formula
        )
        is_repeat = module is not shadefit and member is vars(shadefit).get(name)
        if name[0] == "_" or is_repeat or not (is_ours and is_public and callable(member)):
            continue
        yield entry(name, member, 2)
        for part, value in vars(member).items() if inspect.isclass(member) else ():
            if part[0] != "_" and hasattr(value, "__get__"):
                yield entry(f"{name}.{part}", getattr(member, part), 3)


def contents(caption: str, pages: list[str]) -> str:
    return "\n".join(["```{toctree}", ":hidden:", f":caption: {caption}", *pages, "```\n"])


def main() -> int:
    shutil.rmtree(SOURCE, ignore_errors=True)
    for folder in ("docs", "notebooks", "examples", "tests/consumer"):
        shutil.copytree(ROOT / folder, SOURCE / folder)
    shutil.copy(ROOT / "CHANGELOG.md", SOURCE)
    (SOURCE / "api").mkdir()
    found = [m.name for m in pkgutil.iter_modules(shadefit.__path__) if m.name[0] != "_"]
    modules = ["shadefit", *(f"shadefit.{name}" for name in found if name not in NOT_FOR_USERS)]
    for name in modules:
        page = "\n\n".join(reference(importlib.import_module(name)))
        (SOURCE / "api" / f"{name}.md").write_text(page, encoding="utf-8")

    # The README's table of pages gives their order.
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    pages = re.findall(r"\]\((docs/\w+)\.md\)", readme.partition("## Manual")[2])
    sections = {
        "Manual": [*dict.fromkeys(pages), "CHANGELOG"],
        "Notebooks": sorted(f"notebooks/{path.stem}" for path in ROOT.glob("notebooks/*.ipynb")),
        "Reference": [f"api/{name}" for name in modules],
    }
    home = "\n".join([readme, *(contents(*section) for section in sections.items())])
    (SOURCE / "README.md").write_text(home, encoding="utf-8")
    sphinx = [sys.executable, "-m", "sphinx", "--quiet", "--conf-dir", str(SOURCE / "docs")]
    status = subprocess.run([*sphinx, SOURCE, ROOT / "build" / "site"], check=False).returncode
    print("See build/site/README.html")
    return status


if __name__ == "__main__":
    sys.exit(main())

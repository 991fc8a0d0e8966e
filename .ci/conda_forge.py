# /// script
# requires-python = ">=3.11"
# dependencies = ["py-rattler==0.30.0"]
# ///
"""Packages from conda-forge, with no conda installed: `uv run conda_forge.py FOLDER NAME...`."""

import asyncio
import os
import sys
from pathlib import Path

import rattler


def install(specs: list[str], prefix: Path, platform: str | None = None) -> dict[str, Path]:
    """Install for another platform, or this one. Returns where each package was unpacked."""
    subdir = rattler.Subdir(platform) if platform else rattler.Subdir.current()

    async def solve_and_link() -> None:
        records = await rattler.solve(
            ["conda-forge"],
            specs,
            platforms=[subdir, "noarch"],
            virtual_packages=None if platform else rattler.VirtualPackage.detect(),
        )
        await rattler.install(
            records, prefix, platform=subdir, execute_link_scripts=False, show_progress=False
        )

    asyncio.run(solve_and_link())
    records = map(rattler.PrefixRecord.from_path, prefix.glob("conda-meta/*.json"))
    return {record.name.normalized: Path(record.extracted_package_dir) for record in records}


if __name__ == "__main__":
    install(sys.argv[2:], Path(sys.argv[1]))
    # One of rattler's threads may still be handing over the result, and it crashes the process if
    # Python shuts down meanwhile (https://github.com/PyO3/pyo3-async-runtimes/issues/40). The files
    # are all written by now, so leave without shutting Python down.
    os._exit(0)

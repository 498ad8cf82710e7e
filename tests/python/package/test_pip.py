"""pip installs the whole package in each way that the manual gives, without a network."""

import os
import shutil
import subprocess
import sys
import unittest
from pathlib import Path

from support import ROOT, STEP_S, Case, main, needs, two_gpus


def files_under(folder):
    paths = [path.relative_to(folder) for path in folder.rglob("*") if path.is_file()]
    return {str(path) for path in paths if not {"__pycache__", ".git"} & set(path.parts)}


def pip(command, *words):
    offline = ["--no-index", "--no-deps", "--no-build-isolation", "--no-cache-dir"]
    subprocess.run([sys.executable, "-m", "pip", "-q", command, *offline, *words], check=True)


@needs("pip", "hatchling")
class Pip(Case):
    def setUp(self):
        super().setUp()
        os.environ.pop("PYTHONPATH", None)
        self.checkout = self.here / "checkout"
        shutil.copytree(ROOT / "python", self.checkout / "python")
        for name in ["pyproject.toml", "meson.build", ".gitignore"]:
            shutil.copy(ROOT / name, self.checkout)
        (self.checkout / "python/paddock/__pycache__").mkdir(exist_ok=True)
        (self.checkout / "python/paddock/__pycache__/stale.pyc").touch()
        (self.checkout / "build").mkdir()
        (self.checkout / "build/build.ninja").touch()

    def install(self, source, target):
        """Installs into a folder, uses the package from there, and returns its metadata."""
        before = files_under(self.checkout)
        pip("install", "--target", target, str(source))
        self.assertEqual(files_under(self.checkout), before)
        installed = files_under(Path(target, "paddock"))
        self.assertEqual(installed, files_under(ROOT / "python/paddock"))
        self.assertEqual(list(Path(target).rglob("stale.pyc")), [])
        self.assertLessEqual({"py.typed", "torch/__init__.py"}, installed)
        code = f"import paddock; print(paddock.run({two_gpus()!r}).summary['time_s'])"
        printed = subprocess.check_output([sys.executable, "-S", "-c", code], cwd=target)
        self.assertAlmostEqual(float(printed), 3 * STEP_S)
        (metadata,) = Path(target).glob("paddock-*.dist-info/METADATA")
        return metadata.read_text()

    def test_a_checkout_and_a_wheel_of_its_python_folder_are_the_same_package(self):
        from_root = self.install(self.checkout, "a")
        pip("wheel", str(self.checkout / "python"))
        (wheel,) = self.here.glob("paddock-*-py3-none-any.whl")
        self.assertEqual(self.install(wheel, "b"), from_root)
        self.assertIn("Requires-Dist: pandas", from_root)

    @unittest.skipUnless(shutil.which("git"), "there is no git")
    def test_a_git_url_installs(self):
        author = ["-c", "user.name=A", "-c", "user.email=a@example.invalid"]
        git = ["git", "-C", self.checkout, *author]
        for words in [["init", "-q"], ["add", "."], ["commit", "-qm", "All", "--no-gpg-sign"]]:
            subprocess.run([*git, *words], check=True)
        self.install(f"git+{self.checkout.as_uri()}", "a")


if __name__ == "__main__":
    main()

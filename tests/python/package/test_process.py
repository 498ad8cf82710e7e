"""Finding the program, and what becomes of its errors, warnings and processes."""

import contextlib
import io
import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import paddock
from paddock.program import environment
from support import PROGRAM, ROOT, Case, external, main, two_gpus


def write_script(path, text=""):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)
    return str(path)


def python(code, **variables):
    return subprocess.run(
        [sys.executable, "-B", "-c", code],
        env={**os.environ, **variables}, capture_output=True, text=True,
    )


def is_running(pid):
    try:
        return ") Z " not in Path(f"/proc/{pid}/stat").read_text()
    except OSError:
        return False


class Finding(Case):
    def found(self, package, **variables):
        variables = {"PADDOCK": "", "PATH": "/nowhere", "PYTHONPATH": str(package), **variables}
        done = python("import paddock; print(paddock.find_program())", **variables)
        return done.stdout.strip() or done.stderr

    def test_the_variable_comes_first_then_the_path_then_the_checkout(self):
        package = shutil.copytree(ROOT / "python", self.here / "python")
        Path("meson.build").touch()
        self.assertIn("./dev build", self.found(package))
        built = write_script(self.here / "build/paddock")
        self.assertEqual(self.found(package), built)
        on_path = write_script(self.here / "bin/paddock")
        self.assertEqual(self.found(package, PATH="bin"), on_path)
        self.assertEqual(self.found(package, PATH="bin", PADDOCK="build/paddock"), built)
        self.assertIn("PADDOCK is set to 'build'", self.found(package, PATH="bin", PADDOCK="build"))

    def test_an_installed_package_finds_its_program(self):
        package = shutil.copytree(ROOT / "python", self.here / "share/paddock/python")
        installed = write_script(self.here / "bin/paddock")
        self.assertEqual(self.found(package), installed)

    def test_policies_get_this_interpreter_unless_another_is_named(self):
        os.environ.pop("PADDOCK_PYTHON", None)
        self.assertEqual(environment()["PADDOCK_PYTHON"], sys.executable)
        paddock.run(two_gpus(batch=external(
            "policy.py", "open('seen', 'w').write(os.environ['PADDOCK_PYTHON'])"
        )))
        self.assertEqual(Path("seen").read_text(), sys.executable)
        os.environ["PADDOCK_PYTHON"] = "other"
        self.assertEqual(environment()["PADDOCK_PYTHON"], "other")

    def test_running_imports_no_heavy_package(self):
        done = python(
            "import sys, paddock\n"
            "print([name for name in sys.modules if name.startswith('paddock.')])\n"
            "from paddock import *\n"
            f"run({two_gpus()!r})\n"
            "print({'pandas', 'numpy', 'torch'} & set(sys.modules))"
        )
        self.assertEqual(done.stdout, "[]\nset()\n", done.stderr)

    def test_tables_without_pandas_say_how_to_get_it(self):
        done = python(
            f"import sys, paddock; sys.modules['pandas'] = None; paddock.run({two_gpus()!r}).steps"
        )
        self.assertIn("run pip install pandas", done.stderr)
        self.assert_nothing_is_left()

    def test_the_package_has_the_programs_version(self):
        printed = subprocess.check_output([PROGRAM, "--version"], text=True)
        self.assertEqual(printed, f"paddock {paddock.__version__}\n")


class Remarks(Case):
    def test_bad_input_raises_the_programs_message(self):
        printed = subprocess.run([PROGRAM, "run", "dmeo"], capture_output=True, text=True).stderr
        with self.assertRaises(paddock.BadInputError) as caught:
            paddock.run("dmeo")
        self.assertEqual(f"paddock: {caught.exception}\n", printed)
        self.assert_nothing_is_left()

    def test_a_failed_run_is_not_bad_input(self):
        for printed in ["half a line", "a whole line\n"]:
            batch = external("policy.py", f"sys.stderr.write({printed!r}); sys.exit(3)")
            with contextlib.redirect_stderr(io.StringIO()) as shown:
                with self.assertRaisesRegex(paddock.PaddockError, "policy.py") as caught:
                    paddock.run(two_gpus(batch=batch))
            self.assertNotIsInstance(caught.exception, paddock.BadInputError)
            self.assertIn(printed, shown.getvalue())

    def test_a_program_that_dies_in_silence_is_described(self):
        os.environ["PADDOCK"] = write_script(self.here / "dies", "kill -9 $$")
        with self.assertRaisesRegex(paddock.PaddockError, "dies was ended by signal 9"):
            paddock.run("demo")

    def test_a_warning_points_at_the_call(self):
        with self.assertWarnsRegex(paddock.PaddockWarning, "^1 of the platform's 2 GPUs") as caught:
            paddock.run(two_gpus(gpus=[0]))
        self.assertEqual(caught.filename, __file__)


class Interrupts(Case):
    def interrupt(self, call, send):
        batch = external("policy.py", "os.symlink(str(os.getpid()), 'pid'); time.sleep(100)")
        code = (
            f"import os, signal, sys, tempfile, paddock\nscenario = {two_gpus(batch=batch)!r}\n"
            "signal.signal(signal.SIGINT, signal.default_int_handler)\n"
            f"try:\n    {call}\n"
            "except KeyboardInterrupt:\n    print(os.listdir(tempfile.gettempdir()))\n"
        )
        with subprocess.Popen(
            [sys.executable, "-c", code], stdout=subprocess.PIPE, text=True, start_new_session=True
        ) as user:
            while not os.path.islink("pid"):
                self.assertIsNone(user.poll())
                time.sleep(0.02)
            policy = int(os.readlink("pid"))
            os.remove("pid")
            self.assertTrue(is_running(policy))
            send(user.pid, signal.SIGINT)
            self.assertEqual(user.communicate(timeout=8)[0], "[]\n")
        deadline = time.monotonic() + 5
        while is_running(policy) and time.monotonic() < deadline:
            time.sleep(0.02)
        self.assertFalse(is_running(policy))
        self.assertEqual(os.listdir(), ["policy.py"])

    def test_ctrl_c_leaves_no_process_or_folder(self):
        # A terminal signals the whole group, and other hosts only Python.
        for send in [os.killpg, os.kill]:
            self.interrupt("paddock.run(scenario)", send)
            self.interrupt("paddock.run(scenario, out='run')", send)
            self.interrupt("paddock.sweep({'scenario': scenario})", send)


if __name__ == "__main__":
    main()

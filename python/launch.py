"""Runs a module of the package beside this file: launch.py MODULE [ARGUMENT...].

The program starts Python policies and learners through it. They then need no installed package,
and get the one that matches the program.
"""

import runpy
import sys

if __name__ == "__main__":
    del sys.argv[0]
    runpy.run_module(sys.argv[0], run_name="__main__", alter_sys=True)

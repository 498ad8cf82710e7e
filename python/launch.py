"""Runs a module of the package beside this file: launch.py MODULE [ARGUMENT...].

The program starts Python policies and learners through it. They then need no installed package,
and get the one that matches the program.
"""

import os
import runpy
import sys

if __name__ == "__main__":
    # Python leaves this folder out under PYTHONSAFEPATH.
    sys.path.insert(0, os.path.dirname(os.path.realpath(__file__)))
    del sys.argv[0]
    runpy.run_module(sys.argv[0], run_name="__main__", alter_sys=True)

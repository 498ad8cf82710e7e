"""Runs the examples of docs/python.md, in order."""

import contextlib
import io
import re
from pathlib import Path

from support import ROOT, Case, main, needs, printed_by_program


@needs("pandas")
class Manual(Case):
    def test_the_examples_run_and_print_what_the_page_says(self):
        page = (ROOT / "docs/python.md").read_text()
        examples = re.findall(r"^```python\n(.*?)^```", page, re.DOTALL | re.MULTILINE)
        with contextlib.redirect_stdout(io.StringIO()) as printed:
            exec("\n".join(examples), {})
        lines = printed.getvalue().splitlines()
        first = printed_by_program("run", "demo", "--set=batch.policy=static", "--seed=3")
        self.assertEqual(float(lines[0]), first["time_s"])
        self.assertIn("saddle", lines[-1])
        self.assertTrue(Path("accuracy.pdf").exists())


if __name__ == "__main__":
    main()

"""paddock.plot gives the program's figures, in the forms that notebooks show."""

import base64
import os
import shutil
import unittest
from pathlib import Path

import paddock
from support import Case, main, printed_by_program, two_gpus


@unittest.skipUnless(shutil.which("gnuplot"), "there is no gnuplot")
class Figures(Case):
    def test_a_notebook_gets_the_programs_image_and_nothing_is_left(self):
        run = paddock.run(two_gpus(), out="run")
        figures = run.plot(["waiting", "breakdown"], width=300)
        self.assertEqual(set(figures), {"waiting", "breakdown"})
        self.assertFalse(Path("run/plots").exists())
        self.assert_nothing_is_left()

        drawn = printed_by_program("plot", "run", "--kind=waiting", "--width=300")["files"][0]
        image = Path(drawn).read_bytes()
        self.assertEqual(figures["waiting"]._repr_png_(), (image, {"width": 600}))
        self.assertIn("image/png;base64," + base64.b64encode(image).decode(), figures._repr_html_())

    def test_temporary_runs_are_drawn_together_under_their_labels(self):
        runs = [paddock.run(two_gpus(), set={"workload.gradient": size}) for size in ["9MB", "1MB"]]
        figures = paddock.plot(*runs, kind="table", labels=["heavy", "light"], out="paper")
        self.assertRegex(figures["table"].data.decode(), "(?s)heavy.*light")
        self.assertEqual(Path("paper/table.tex").read_bytes(), figures["table"].data)

    def test_where_picks_cases_of_a_sweep(self):
        vary = {"allreduce": ["ring", "tree"], "batch.global": [222, 444, 666]}
        compared = paddock.compare(two_gpus(), vary, seeds=1)
        table = compared.plot("table", where={"batch.global": [222, 666]})["table"].data.decode()
        self.assertEqual([size in table for size in ["222", "444", "666"]], [True, False, True])

    def test_a_pdf_is_saved_and_not_shown_as_an_image(self):
        figure = paddock.run(two_gpus()).plot("waiting", format="pdf")["waiting"]
        figure.save("waiting.pdf")
        self.assertEqual(Path("waiting.pdf").read_bytes()[:5], b"%PDF-")
        self.assertIsNone(figure._repr_png_())

    def test_a_kind_that_does_not_apply_is_refused(self):
        with self.assertRaisesRegex(paddock.BadInputError, "speedup"):
            paddock.run(two_gpus(), out="run").plot("speedup")
        self.assertEqual(os.listdir(self.temporary), [])


if __name__ == "__main__":
    main()

"""`calibrate torch` writes a workload that runs."""

import re
import unittest

from learner_case import LearnerCase

# Four layers of 4 x 512 x 512 bytes, which is 1 MiB. It has no room for a batch of 16.
WIDE = """
import torch
from paddock.torch.training import Training

def build(device, samples):
    model = torch.nn.Sequential(*[torch.nn.Linear(512, 512, bias=False) for _ in range(4)])

    def loss(model, batch):
        if len(batch) >= 16:
            raise RuntimeError("CUDA out of memory")
        return model(batch).square().mean()

    optimizer = torch.optim.Adam(model.parameters())
    return Training(model, torch.randn(samples, 512), optimizer, loss, lambda model: 0.5)
"""


class Calibrate(LearnerCase):
    def test_the_workload_has_the_models_sizes_and_runs_from_another_folder(self) -> None:
        (self.folder / "wide.py").write_text(WIDE)
        self.paddock(
            "calibrate", "torch", "wide.py", "--option", "samples=40", "--gpu", "a100",
            "--device", "cpu", "--repeats", "3", "--out", "made/workload.yaml",
        )
        text = (self.folder / "made/workload.yaml").read_text()
        self.assertIn(f"gradient: {4 << 20}B", text)
        self.assertIn("samples: 40\n", text)
        # The first bucket closes at 1 MiB, and the next would at 25.
        buckets = re.findall(r"size: (\d+)B, ready: ([\d.]+)", text)
        self.assertEqual([int(size) for size, _ in buckets], [1 << 20, 3 << 20])
        self.assertLess(float(buckets[0][1]), float(buckets[1][1]))
        self.assertEqual(re.findall(r"\[(\d+), [\d.]+ms\]", text), ["2", "4", "8"])

        self.simulate(
            "platform=dgx-a100", "workload=made/workload.yaml", "batch.global=16",
            "stop={epochs: 2}",
        )
        self.assertEqual((self.summary()["steps"], self.summary()["metric"]), (2 * 40 / 16, 0.5))

    def test_bad_arguments_are_refused(self) -> None:
        for words, message in [
            (["absent.py"], "there is no file at absent.py"),
            (["toy.py", "--option", "rate"], "NAME=VALUE"),
            (["toy.py", "--out", "scenario.yaml"], "--force"),
            (["toy.py", "--out", "toy.py", "--force"], "toy.py"),
        ]:
            with self.subTest(words):
                self.assertIn(message, self.paddock("calibrate", "torch", *words, status=2).stderr)


if __name__ == "__main__":
    unittest.main()

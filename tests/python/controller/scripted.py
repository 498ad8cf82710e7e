"""An external batch policy that plays the steps in its `config`, over and over.

A step is a list of batches, or "die", "hang" or "nan".
"""

import json
import sys
import time

script = json.loads(json.loads(sys.stdin.readline())["config"])
for line in sys.stdin:
    question = json.loads(line)
    action = script[question["step"] % len(script)]
    if action == "die":
        raise RuntimeError("the script says so")
    if action == "hang":
        time.sleep(600)
    batch = [float("nan")] * 2 if action == "nan" else action
    print(json.dumps({"question": question["question"], "batch": batch}), flush=True)

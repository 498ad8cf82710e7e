"""Usage: validate.py SCHEMA FOLDER. Prints the name of each *.yaml that the schema rejects."""
import importlib
import json
import pathlib
import sys

# Debian 12 has these without type stubs.
jsonschema = importlib.import_module("jsonschema")
yaml = importlib.import_module("yaml")

schema = json.loads(pathlib.Path(sys.argv[1]).read_text(encoding="utf-8"))
jsonschema.Draft7Validator.check_schema(schema)
validator = jsonschema.Draft7Validator(schema)
paths = sorted(pathlib.Path(sys.argv[2]).glob("*.yaml"))
for path in paths:
    errors = validator.iter_errors(yaml.safe_load(path.read_bytes()))
    error = jsonschema.exceptions.best_match(errors)
    if error is not None:
        print(path.name)
        print(f"{path.name}: {error.message[:200]}", file=sys.stderr)
sys.exit(0 if paths else 1)

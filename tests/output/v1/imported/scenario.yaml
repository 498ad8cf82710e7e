# A real run. Add a platform and a workload to replay its stragglers.
version: 1
name: s
disturbances:
  - {kind: slow-gpu, trace: stragglers.yaml}

# What each of EPSP's measures gives. Under enforced synchronisation all of them compute the same
# SGD, so time for a fixed number of steps says it all.
version: 1
scenario: fashion-mixed
set: {workload.learner: null, stop: {steps: 1000}}
variants:
  bsp: {sync: {policy: bsp}}
  epsp: {sync: {policy: epsp}}
  no-projection: {sync: {policy: epsp, projection: false}}
  no-elastic: {sync: {policy: epsp, elastic: false}}
  no-moves: {sync: {policy: epsp, moves: false}}
seeds: 10

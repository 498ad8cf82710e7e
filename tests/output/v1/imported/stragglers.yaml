# Each rank's compute time over the median of its stage; a row is a step.
version: 1
name: s
slowdown: [[0.6667, 1.333]]

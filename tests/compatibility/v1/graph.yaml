version: 1
gpus: [{name: g0, type: fast}, {name: g1, type: slow}]
switches: [s0]
links:
  - {between: ["g[0-1]", s0], bandwidth: 1GB/s, latency: 0.5ms}

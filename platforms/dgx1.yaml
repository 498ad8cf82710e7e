version: 1
source: >-
  A DGX-1 with eight V100s in a hybrid cube mesh. Each GPU has six NVLinks of 25 GB/s (the published
  rate), and a doubled one is written as one link. Latencies are assumed, and PCIe is left out.
gpus:
  - {name: gpu0, type: v100, node: dgx}
  - {name: gpu1, type: v100, node: dgx}
  - {name: gpu2, type: v100, node: dgx}
  - {name: gpu3, type: v100, node: dgx}
  - {name: gpu4, type: v100, node: dgx}
  - {name: gpu5, type: v100, node: dgx}
  - {name: gpu6, type: v100, node: dgx}
  - {name: gpu7, type: v100, node: dgx}
links:
  - {between: [gpu0, gpu1], bandwidth: 50GB/s, latency: 1us}
  - {between: [gpu0, gpu2], bandwidth: 25GB/s, latency: 1us}
  - {between: [gpu0, gpu3], bandwidth: 25GB/s, latency: 1us}
  - {between: [gpu0, gpu4], bandwidth: 50GB/s, latency: 1us}
  - {between: [gpu1, gpu2], bandwidth: 25GB/s, latency: 1us}
  - {between: [gpu1, gpu3], bandwidth: 50GB/s, latency: 1us}
  - {between: [gpu1, gpu5], bandwidth: 25GB/s, latency: 1us}
  - {between: [gpu2, gpu3], bandwidth: 50GB/s, latency: 1us}
  - {between: [gpu2, gpu6], bandwidth: 50GB/s, latency: 1us}
  - {between: [gpu3, gpu7], bandwidth: 25GB/s, latency: 1us}
  - {between: [gpu4, gpu5], bandwidth: 50GB/s, latency: 1us}
  - {between: [gpu4, gpu6], bandwidth: 25GB/s, latency: 1us}
  - {between: [gpu4, gpu7], bandwidth: 25GB/s, latency: 1us}
  - {between: [gpu5, gpu6], bandwidth: 25GB/s, latency: 1us}
  - {between: [gpu5, gpu7], bandwidth: 50GB/s, latency: 1us}
  - {between: [gpu6, gpu7], bandwidth: 50GB/s, latency: 1us}

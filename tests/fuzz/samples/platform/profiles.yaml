nodes: [{gpus: 2, gpu: x, interconnect: pcie3}]
profiles:
  x: {like: y, speedup: 2}
  y: {fp32_tflops: 10, bandwidth: 1TB/s, memory: 8GiB}

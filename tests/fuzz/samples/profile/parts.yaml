version: 2
like: h100
bandwidth: 4TB/s
launch: 5us
kernels:
  product_fp16: {origin: measured, source: a test, flop_s: 1.5e-15, byte_s: 3e-13, overlap: 2}

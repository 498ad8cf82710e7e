version: 2
source: "The peaks of platforms/datasheets/rtxpro6000.yaml, and each part's source"
device: "NVIDIA RTX PRO 6000 Blackwell Server Edition"
method: "Fitted by paddock calibrate kernels"
fp32_tflops: 117
tf32_tflops: 233.9
tensor_tflops: 467.8
fp8_tflops: 935.6
bandwidth: 1792GB/s
multiprocessors: 188
memory_bytes: 102641958912
kind: gpu
launch: 10us
kernels:
  product_fp32:
    origin: scaled
    source: "by the peaks, from NVIDIA L4; measured by github.com/sitar-lab/NeuSight (l4)"
    call_s: 5.1462e-05
    flop_s: 2.8189e-14
    value_s: 6.5463e-14
    byte_s: 2.9098e-13
    overlap: 0.10229
    burst: 0.14608
    last_wave: 0.0056721
    small_tile: 0.71028
    unaligned: 0.037806
  product_tf32:
    origin: derived
    source: "from product_fp16, by the ratio of their peaks"
    call_s: 2.4377e-06
    flop_s: 4.8789e-15
    value_s: 4.41e-13
    byte_s: 6.3916e-13
    overlap: 0.5488
    last_wave: 0.25927
    small_tile: 0.16857
  product_fp16:
    origin: measured
    source: "github.com/ai-dynamo/aiconfigurator (rtx-pro-6000)"
    call_s: 2.4377e-06
    flop_s: 2.4395e-15
    value_s: 2.205e-13
    byte_s: 6.3916e-13
    overlap: 0.5488
    last_wave: 0.25927
    small_tile: 0.16857
    fit_error: {rows: 608, median: 0.1219, mean: 0.1861, worst: 2.0138}
  product_fp8:
    origin: measured
    source: "github.com/ai-dynamo/aiconfigurator (rtx-pro-6000)"
    call_s: 5.8219e-06
    flop_s: 1.3664e-15
    cast_s: 1.4063e-12
    byte_s: 4.451e-13
    overlap: 0.85187
    burst: 0.15126
    last_wave: 1
    small_tile: 2.2668
    fit_error: {rows: 100, median: 0.1317, mean: 0.2033, worst: 0.7898}
  attention_forward:
    origin: measured
    source: "github.com/ai-dynamo/aiconfigurator (rtx-pro-6000)"
    call_s: 7.3658e-06
    flop_s: 4.6276e-15
    value_s: 8.6152e-13
    chain_s: 1.1865e-10
    byte_s: 4.395e-13
    overlap: 0.058632
    fit_error: {rows: 311, median: 0.0486, mean: 0.1136, worst: 0.6111}
  attention_backward:
    origin: derived
    source: "from attention_forward, at 3.2 times its time"
    call_s: 7.3658e-06
    flop_s: 5.9233e-15
    value_s: 1.1027e-12
    chain_s: 1.5187e-10
    byte_s: 4.395e-13
    overlap: 0.058632
  add:
    origin: scaled
    source: "by the peaks, from NVIDIA L4; measured by github.com/sitar-lab/NeuSight (l4)"
    call_s: 7.9307e-06
    byte_s: [4.4023e-13, 4.5904e-13, 4.9641e-13, 5.386e-13, 5.7496e-13, 6.0326e-13,
             6.265e-13, 6.4882e-13, 6.7307e-13, 7.0026e-13, 7.1483e-13]
  activation:
    origin: scaled
    source: "by the peaks, from NVIDIA L4; measured by github.com/sitar-lab/NeuSight (l4)"
    call_s: 2.1988e-05
    byte_s: [4.3734e-13, 4.5879e-13, 5.0013e-13, 5.4559e-13, 5.8416e-13, 6.1386e-13,
             6.3812e-13, 6.6121e-13, 6.8619e-13, 7.047e-13, 7.1049e-13]
  softmax:
    origin: scaled
    source: "by the peaks, from NVIDIA L4; measured by github.com/sitar-lab/NeuSight (l4)"
    call_s: 1.4785e-05
    byte_s: [0, 0, 0, 0, 0, 0,
             0, 0, 6.0885e-13, 7.0933e-13, 7.0933e-13]
  norm_forward:
    origin: scaled
    source: "by the peaks, from NVIDIA L4; measured by github.com/sitar-lab/NeuSight (l4)"
    byte_s: [0, 0, 0, 0, 0, 0,
             0, 0, 6.9477e-13, 7.2794e-13, 7.2794e-13]
  norm_backward:
    origin: derived
    source: "from add, at the same time a byte"
    call_s: 7.9307e-06
    byte_s: [4.4023e-13, 4.5904e-13, 4.9641e-13, 5.386e-13, 5.7496e-13, 6.0326e-13,
             6.265e-13, 6.4882e-13, 6.7307e-13, 7.0026e-13, 7.1483e-13]
  adam:
    origin: derived
    source: "from add, at the same time a byte"
    call_s: 7.9307e-06
    byte_s: [4.4023e-13, 4.5904e-13, 4.9641e-13, 5.386e-13, 5.7496e-13, 6.0326e-13,
             6.265e-13, 6.4882e-13, 6.7307e-13, 7.0026e-13, 7.1483e-13]
  update:
    origin: derived
    source: "from add, at the same time a byte"
    call_s: 7.9307e-06
    byte_s: [4.4023e-13, 4.5904e-13, 4.9641e-13, 5.386e-13, 5.7496e-13, 6.0326e-13,
             6.265e-13, 6.4882e-13, 6.7307e-13, 7.0026e-13, 7.1483e-13]
  reduction:
    origin: derived
    source: "from add, at the same time a byte"
    call_s: 7.9307e-06
    byte_s: [4.4023e-13, 4.5904e-13, 4.9641e-13, 5.386e-13, 5.7496e-13, 6.0326e-13,
             6.265e-13, 6.4882e-13, 6.7307e-13, 7.0026e-13, 7.1483e-13]
  factorisation:
    origin: assumed
    source: "from add, at 1.7 times its time a byte"
    call_s: 7.9307e-06
    chain_s: 5e-07
    barrier_s: 3e-06
    byte_s: [7.4838e-13, 7.8037e-13, 8.439e-13, 9.1562e-13, 9.7742e-13, 1.0255e-12,
             1.065e-12, 1.103e-12, 1.1442e-12, 1.1904e-12, 1.2152e-12]
    overlap: 1.5

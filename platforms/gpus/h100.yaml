version: 2
source: "The peaks of platforms/datasheets/h100.yaml, and each part's source"
device: "NVIDIA H100 SXM5 80GB"
method: "Fitted by paddock calibrate kernels"
fp32_tflops: 67
tf32_tflops: 494.5
tensor_tflops: 989
fp8_tflops: 1978
bandwidth: 3350GB/s
multiprocessors: 132
memory_bytes: 85899345920
kind: gpu
launch: 10us
kernels:
  product_fp32:
    origin: measured
    source: "github.com/sitar-lab/NeuSight (h100-sxm)"
    call_s: 2.0871e-05
    flop_s: 1.9035e-14
    value_s: 1.1969e-12
    overlap: 5.4403
    last_wave: 1
    small_tile: 0.22767
    fit_error: {rows: 612, median: 0.0468, mean: 0.0572, worst: 0.3379}
  product_tf32:
    origin: derived
    source: "from product_fp16, by the ratio of their peaks"
    call_s: 3.1085e-06
    flop_s: 2.8086e-15
    value_s: 2.2773e-13
    byte_s: 3.3595e-13
    overlap: 1.0174
    burst: 0.10335
    last_wave: 0.37194
    small_tile: 0.36256
  product_fp16:
    origin: measured
    source: "github.com/ai-dynamo/aiconfigurator (h100-sxm), github.com/microsoft/vidur (h100)"
    call_s: 3.1085e-06
    flop_s: 1.4043e-15
    value_s: 1.1386e-13
    byte_s: 3.3595e-13
    overlap: 1.0174
    burst: 0.10335
    last_wave: 0.37194
    small_tile: 0.36256
    fit_error: {rows: 1161, median: 0.0788, mean: 0.1075, worst: 1.5122}
  product_fp8:
    origin: measured
    source: "github.com/ai-dynamo/aiconfigurator (h100-sxm)"
    call_s: 5.2859e-06
    flop_s: 9.5578e-16
    value_s: 3.7056e-13
    cast_s: 1.6956e-12
    byte_s: 4.3076e-13
    overlap: 2.59
    burst: 0.35
    last_wave: 0.71598
    small_tile: 1.2
    fit_error: {rows: 100, median: 0.0826, mean: 0.1092, worst: 0.6088}
  attention_forward:
    origin: measured
    source: "github.com/ai-dynamo/aiconfigurator (h100-sxm)"
    call_s: 9.9442e-06
    flop_s: 1.616e-15
    value_s: 3.3413e-14
    chain_s: 4.0521e-11
    byte_s: 5.4321e-13
    burst: 0.28657
    fit_error: {rows: 295, median: 0.0502, mean: 0.0801, worst: 0.6240}
  attention_backward:
    origin: scaled
    source: "by the peaks, from NVIDIA H200 SXM 141GB; measured by github.com/NVIDIA/cudnn-frontend (h200)"
    call_s: 7.0534e-07
    flop_s: 1.703e-15
    value_s: 2.734e-15
    byte_s: 3.0574e-12
    overlap: 0.56364
    burst: 0.13293
  add:
    origin: measured
    source: "github.com/microsoft/vidur (h100)"
    call_s: 1.7184e-06
    byte_s: [0, 6.1832e-16, 1.2286e-13, 1.2286e-13, 1.93e-13, 1.93e-13,
             1.93e-13, 2.3307e-13, 2.6772e-13, 2.8861e-13, 3.104e-13]
    fit_error: {rows: 99, median: 0.0267, mean: 0.0609, worst: 0.7184}
  activation:
    origin: measured
    source: "github.com/microsoft/vidur (h100)"
    call_s: 2.0361e-06
    byte_s: [0, 7.0721e-14, 7.0721e-14, 2.6397e-13, 4.2764e-13, 4.8275e-13,
             4.9543e-13, 4.9543e-13, 5.1203e-13, 5.1203e-13, 5.1203e-13]
    fit_error: {rows: 102, median: 0.0323, mean: 0.0742, worst: 0.7835}
  softmax:
    origin: scaled
    source: "by the peaks, from NVIDIA A100 PCIe 80GB; measured by github.com/sitar-lab/NeuSight (a100-pcie-80)"
    call_s: 3.9268e-05
    byte_s: [4.407e-15, 4.407e-15, 5.2588e-15, 1.1766e-14, 2.3133e-14, 3.8082e-14,
             5.5587e-14, 7.4742e-14, 1.9293e-13, 3.4389e-13, 3.9392e-13]
  norm_forward:
    origin: measured
    source: "github.com/microsoft/vidur (h100)"
    call_s: 4.3763e-06
    byte_s: [0, 0, 0, 0, 1.4079e-13, 4.7746e-13,
             4.8796e-13, 5.1531e-13, 8.1506e-13, 8.6517e-13, 8.6517e-13]
    fit_error: {rows: 96, median: 0.0574, mean: 0.0776, worst: 0.4184}
  norm_backward:
    origin: scaled
    source: "by the peaks, from NVIDIA H200 SXM 141GB; measured by github.com/NVIDIA/cudnn-frontend (h200)"
    call_s: 8.8985e-06
    byte_s: [0, 0, 0, 0, 0, 7.282e-14,
             3.4967e-13, 3.6083e-13, 3.7294e-13, 3.7294e-13, 3.7294e-13]
  adam:
    origin: derived
    source: "from add, at the same time a byte"
    call_s: 1.7184e-06
    byte_s: [0, 6.1832e-16, 1.2286e-13, 1.2286e-13, 1.93e-13, 1.93e-13,
             1.93e-13, 2.3307e-13, 2.6772e-13, 2.8861e-13, 3.104e-13]
  update:
    origin: derived
    source: "from add, at the same time a byte"
    call_s: 1.7184e-06
    byte_s: [0, 6.1832e-16, 1.2286e-13, 1.2286e-13, 1.93e-13, 1.93e-13,
             1.93e-13, 2.3307e-13, 2.6772e-13, 2.8861e-13, 3.104e-13]
  reduction:
    origin: derived
    source: "from add, at the same time a byte"
    call_s: 1.7184e-06
    byte_s: [0, 6.1832e-16, 1.2286e-13, 1.2286e-13, 1.93e-13, 1.93e-13,
             1.93e-13, 2.3307e-13, 2.6772e-13, 2.8861e-13, 3.104e-13]
  factorisation:
    origin: assumed
    source: "from add, at 1.7 times its time a byte"
    call_s: 1.7184e-06
    chain_s: 5e-07
    barrier_s: 3e-06
    byte_s: [0, 1.0511e-15, 2.0885e-13, 2.0885e-13, 3.281e-13, 3.281e-13,
             3.281e-13, 3.9622e-13, 4.5512e-13, 4.9064e-13, 5.2768e-13]
    overlap: 1.5

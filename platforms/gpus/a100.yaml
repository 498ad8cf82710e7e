version: 2
source: "The peaks of platforms/datasheets/a100.yaml, and each part's source"
device: "NVIDIA A100 SXM4 80GB"
method: "Fitted by paddock calibrate kernels"
fp32_tflops: 19.5
tf32_tflops: 156
tensor_tflops: 312
bandwidth: 2039GB/s
multiprocessors: 108
memory_bytes: 85899345920
kind: gpu
launch: 10us
kernels:
  product_fp32:
    origin: scaled
    source: "by the peaks, from NVIDIA A100 PCIe 80GB; measured by github.com/sitar-lab/NeuSight (a100-pcie-80)"
    call_s: 3.8287e-05
    flop_s: 5.6284e-14
    byte_s: 1.2774e-12
    overlap: 7
    last_wave: 0.096128
    small_tile: 0.85623
  product_tf32:
    origin: derived
    source: "from product_fp16, by the ratio of their peaks"
    call_s: 4.4803e-06
    flop_s: 8.3858e-15
    value_s: 1.9124e-12
    byte_s: 6.6784e-13
    overlap: 1.6829
    burst: 0.06122
    last_wave: 0.3304
    small_tile: 0.13907
  product_fp16:
    origin: measured
    source: "github.com/ai-dynamo/aiconfigurator (a100-sxm4-80), github.com/microsoft/vidur (a100)"
    call_s: 4.4803e-06
    flop_s: 4.1929e-15
    value_s: 9.562e-13
    byte_s: 6.6784e-13
    overlap: 1.6829
    burst: 0.06122
    last_wave: 0.3304
    small_tile: 0.13907
    fit_error: {rows: 1167, median: 0.0570, mean: 0.0832, worst: 0.7423}
  attention_forward:
    origin: measured
    source: "github.com/ai-dynamo/aiconfigurator (a100-sxm4-80)"
    call_s: 1.2444e-05
    flop_s: 4.5473e-15
    value_s: 7.2069e-14
    chain_s: 3.1654e-10
    byte_s: 6.8344e-13
    overlap: 0.014373
    burst: 0.19777
    fit_error: {rows: 292, median: 0.0578, mean: 0.1114, worst: 1.4820}
  attention_backward:
    origin: derived
    source: "from attention_forward, at 3.2 times its time"
    call_s: 1.2444e-05
    flop_s: 5.8205e-15
    value_s: 9.2248e-14
    chain_s: 4.0517e-10
    byte_s: 6.8344e-13
    overlap: 0.014373
    burst: 0.19777
  add:
    origin: measured
    source: "github.com/microsoft/vidur (a100)"
    call_s: 2.0248e-06
    byte_s: [0, 0, 0, 3.2416e-13, 3.5705e-13, 3.5705e-13,
             3.5705e-13, 4.2135e-13, 5.2758e-13, 5.3962e-13, 5.769e-13]
    fit_error: {rows: 99, median: 0.0261, mean: 0.0578, worst: 0.5770}
  activation:
    origin: measured
    source: "github.com/microsoft/vidur (a100)"
    call_s: 3.1367e-06
    byte_s: [0, 0, 0, 5.314e-13, 5.314e-13, 8.0397e-13,
             8.8664e-13, 9.9064e-13, 9.9064e-13, 9.9064e-13, 9.9064e-13]
    fit_error: {rows: 95, median: 0.0349, mean: 0.0594, worst: 0.6248}
  softmax:
    origin: scaled
    source: "by the peaks, from NVIDIA A100 PCIe 80GB; measured by github.com/sitar-lab/NeuSight (a100-pcie-80)"
    call_s: 3.9268e-05
    byte_s: [7.2404e-15, 7.2404e-15, 8.6399e-15, 1.9331e-14, 3.8008e-14, 6.2566e-14,
             9.1327e-14, 1.228e-13, 3.1697e-13, 5.65e-13, 6.4719e-13]
  norm_forward:
    origin: measured
    source: "github.com/microsoft/vidur (a100)"
    call_s: 5.5214e-06
    byte_s: [0, 0, 0, 0, 4.1572e-13, 7.3104e-13,
             8.4205e-13, 1.1086e-12, 1.418e-12, 1.418e-12, 1.418e-12]
    fit_error: {rows: 105, median: 0.0484, mean: 0.0709, worst: 0.3288}
  norm_backward:
    origin: derived
    source: "from add, at the same time a byte"
    call_s: 2.0248e-06
    byte_s: [0, 0, 0, 3.2416e-13, 3.5705e-13, 3.5705e-13,
             3.5705e-13, 4.2135e-13, 5.2758e-13, 5.3962e-13, 5.769e-13]
  adam:
    origin: derived
    source: "from add, at the same time a byte"
    call_s: 2.0248e-06
    byte_s: [0, 0, 0, 3.2416e-13, 3.5705e-13, 3.5705e-13,
             3.5705e-13, 4.2135e-13, 5.2758e-13, 5.3962e-13, 5.769e-13]
  update:
    origin: derived
    source: "from add, at the same time a byte"
    call_s: 2.0248e-06
    byte_s: [0, 0, 0, 3.2416e-13, 3.5705e-13, 3.5705e-13,
             3.5705e-13, 4.2135e-13, 5.2758e-13, 5.3962e-13, 5.769e-13]
  reduction:
    origin: derived
    source: "from add, at the same time a byte"
    call_s: 2.0248e-06
    byte_s: [0, 0, 0, 3.2416e-13, 3.5705e-13, 3.5705e-13,
             3.5705e-13, 4.2135e-13, 5.2758e-13, 5.3962e-13, 5.769e-13]
  factorisation:
    origin: assumed
    source: "from add, at 1.7 times its time a byte"
    call_s: 2.0248e-06
    chain_s: 5e-07
    barrier_s: 3e-06
    byte_s: [0, 0, 0, 5.5107e-13, 6.0699e-13, 6.0699e-13,
             6.0699e-13, 7.163e-13, 8.9689e-13, 9.1735e-13, 9.8073e-13]
    overlap: 1.5

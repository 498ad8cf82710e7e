version: 2
source: "The peaks of platforms/datasheets/l40s.yaml, and each part's source"
device: "NVIDIA L40S"
method: "Fitted by paddock calibrate kernels"
fp32_tflops: 91.6
tf32_tflops: 183
tensor_tflops: 366
fp8_tflops: 732
bandwidth: 864GB/s
multiprocessors: 142
memory_bytes: 48305799168
kind: gpu
launch: 10us
kernels:
  product_fp32:
    origin: scaled
    source: "by the peaks, from NVIDIA L4; measured by github.com/sitar-lab/NeuSight (l4)"
    call_s: 5.1462e-05
    flop_s: 3.6006e-14
    value_s: 8.3616e-14
    byte_s: 6.0351e-13
    overlap: 0.10229
    burst: 0.14608
    last_wave: 0.0056721
    small_tile: 0.71028
    unaligned: 0.037806
  product_tf32:
    origin: derived
    source: "from product_fp16, by the ratio of their peaks"
    call_s: 2.0891e-06
    flop_s: 1.0337e-14
    value_s: 1.8126e-12
    byte_s: 1.3875e-12
    overlap: 1.781
    burst: 0.27963
    last_wave: 0.23382
    small_tile: 0.15916
  product_fp16:
    origin: measured
    source: "github.com/ai-dynamo/aiconfigurator (l40s)"
    call_s: 2.0891e-06
    flop_s: 5.1683e-15
    value_s: 9.0631e-13
    byte_s: 1.3875e-12
    overlap: 1.781
    burst: 0.27963
    last_wave: 0.23382
    small_tile: 0.15916
    fit_error: {rows: 579, median: 0.1027, mean: 0.2218, worst: 1.9218}
  product_fp8:
    origin: measured
    source: "github.com/ai-dynamo/aiconfigurator (l40s)"
    call_s: 3.3485e-06
    flop_s: 3.0303e-15
    value_s: 1.0885e-12
    cast_s: 4.6371e-12
    byte_s: 1.4209e-12
    overlap: 3.0825
    burst: 0.35
    last_wave: 0.68651
    small_tile: 0.35371
    fit_error: {rows: 101, median: 0.0982, mean: 0.1934, worst: 1.6123}
  attention_forward:
    origin: measured
    source: "github.com/ai-dynamo/aiconfigurator (l40s)"
    call_s: 9.5805e-06
    flop_s: 4.6343e-15
    value_s: 1.2991e-13
    chain_s: 1.4265e-10
    byte_s: 7.7887e-13
    burst: 0.24788
    fit_error: {rows: 302, median: 0.0954, mean: 0.1762, worst: 1.5770}
  attention_backward:
    origin: derived
    source: "from attention_forward, at 3.2 times its time"
    call_s: 9.5805e-06
    flop_s: 5.9319e-15
    value_s: 1.6628e-13
    chain_s: 1.8259e-10
    byte_s: 7.7887e-13
    burst: 0.24788
  add:
    origin: scaled
    source: "by the peaks, from NVIDIA L4; measured by github.com/sitar-lab/NeuSight (l4)"
    call_s: 7.9307e-06
    byte_s: [9.1306e-13, 9.5208e-13, 1.0296e-12, 1.1171e-12, 1.1925e-12, 1.2512e-12,
             1.2994e-12, 1.3457e-12, 1.396e-12, 1.4524e-12, 1.4826e-12]
  activation:
    origin: scaled
    source: "by the peaks, from NVIDIA L4; measured by github.com/sitar-lab/NeuSight (l4)"
    call_s: 2.1988e-05
    byte_s: [9.0708e-13, 9.5156e-13, 1.0373e-12, 1.1316e-12, 1.2116e-12, 1.2732e-12,
             1.3235e-12, 1.3714e-12, 1.4232e-12, 1.4616e-12, 1.4736e-12]
  softmax:
    origin: scaled
    source: "by the peaks, from NVIDIA L4; measured by github.com/sitar-lab/NeuSight (l4)"
    call_s: 1.4785e-05
    byte_s: [0, 0, 0, 0, 0, 0,
             0, 0, 1.2628e-12, 1.4712e-12, 1.4712e-12]
  norm_forward:
    origin: scaled
    source: "by the peaks, from NVIDIA L4; measured by github.com/sitar-lab/NeuSight (l4)"
    byte_s: [0, 0, 0, 0, 0, 0,
             0, 0, 1.441e-12, 1.5098e-12, 1.5098e-12]
  norm_backward:
    origin: derived
    source: "from add, at the same time a byte"
    call_s: 7.9307e-06
    byte_s: [9.1306e-13, 9.5208e-13, 1.0296e-12, 1.1171e-12, 1.1925e-12, 1.2512e-12,
             1.2994e-12, 1.3457e-12, 1.396e-12, 1.4524e-12, 1.4826e-12]
  adam:
    origin: derived
    source: "from add, at the same time a byte"
    call_s: 7.9307e-06
    byte_s: [9.1306e-13, 9.5208e-13, 1.0296e-12, 1.1171e-12, 1.1925e-12, 1.2512e-12,
             1.2994e-12, 1.3457e-12, 1.396e-12, 1.4524e-12, 1.4826e-12]
  update:
    origin: derived
    source: "from add, at the same time a byte"
    call_s: 7.9307e-06
    byte_s: [9.1306e-13, 9.5208e-13, 1.0296e-12, 1.1171e-12, 1.1925e-12, 1.2512e-12,
             1.2994e-12, 1.3457e-12, 1.396e-12, 1.4524e-12, 1.4826e-12]
  reduction:
    origin: derived
    source: "from add, at the same time a byte"
    call_s: 7.9307e-06
    byte_s: [9.1306e-13, 9.5208e-13, 1.0296e-12, 1.1171e-12, 1.1925e-12, 1.2512e-12,
             1.2994e-12, 1.3457e-12, 1.396e-12, 1.4524e-12, 1.4826e-12]
  factorisation:
    origin: assumed
    source: "from add, at 1.7 times its time a byte"
    call_s: 7.9307e-06
    chain_s: 5e-07
    barrier_s: 3e-06
    byte_s: [1.5522e-12, 1.6185e-12, 1.7504e-12, 1.899e-12, 2.0273e-12, 2.1271e-12,
             2.2091e-12, 2.2876e-12, 2.3733e-12, 2.469e-12, 2.5204e-12]
    overlap: 1.5

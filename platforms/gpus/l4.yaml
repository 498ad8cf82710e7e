version: 2
source: "The peaks of platforms/datasheets/l4.yaml, and each part's source"
device: "NVIDIA L4"
method: "Fitted by paddock calibrate kernels"
fp32_tflops: 30.3
tf32_tflops: 60.5
tensor_tflops: 121
fp8_tflops: 242
bandwidth: 300GB/s
multiprocessors: 58
memory_bytes: 24152899584
kind: gpu
launch: 10us
kernels:
  product_fp32:
    origin: measured
    source: "github.com/sitar-lab/NeuSight (l4)"
    call_s: 5.1462e-05
    flop_s: 1.0885e-13
    value_s: 2.5278e-13
    byte_s: 1.7381e-12
    overlap: 0.10229
    burst: 0.14608
    last_wave: 0.0056721
    small_tile: 0.71028
    unaligned: 0.037806
    fit_error: {rows: 605, median: 0.1065, mean: 0.1712, worst: 0.9446}
  product_tf32:
    origin: derived
    source: "from product_fp16, by the ratio of their peaks"
    call_s: 2.0891e-06
    flop_s: 3.1266e-14
    value_s: 5.4828e-12
    byte_s: 3.996e-12
    overlap: 1.781
    burst: 0.27963
    last_wave: 0.23382
    small_tile: 0.15916
  product_fp16:
    origin: scaled
    source: "by the peaks, from NVIDIA L40S; measured by github.com/ai-dynamo/aiconfigurator (l40s)"
    call_s: 2.0891e-06
    flop_s: 1.5633e-14
    value_s: 2.7414e-12
    byte_s: 3.996e-12
    overlap: 1.781
    burst: 0.27963
    last_wave: 0.23382
    small_tile: 0.15916
  product_fp8:
    origin: scaled
    source: "by the peaks, from NVIDIA L40S; measured by github.com/ai-dynamo/aiconfigurator (l40s)"
    call_s: 3.3485e-06
    flop_s: 9.166e-15
    value_s: 3.2925e-12
    cast_s: 1.3355e-11
    byte_s: 4.0922e-12
    overlap: 3.0825
    burst: 0.35
    last_wave: 0.68651
    small_tile: 0.35371
  attention_forward:
    origin: scaled
    source: "by the peaks, from NVIDIA L40S; measured by github.com/ai-dynamo/aiconfigurator (l40s)"
    call_s: 9.5805e-06
    flop_s: 1.4018e-14
    value_s: 3.9295e-13
    chain_s: 4.3149e-10
    byte_s: 2.2431e-12
    burst: 0.24788
  attention_backward:
    origin: derived
    source: "from attention_forward, at 3.2 times its time"
    call_s: 9.5805e-06
    flop_s: 1.7943e-14
    value_s: 5.0298e-13
    chain_s: 5.523e-10
    byte_s: 2.2431e-12
    burst: 0.24788
  add:
    origin: measured
    source: "github.com/sitar-lab/NeuSight (l4)"
    call_s: 7.9307e-06
    byte_s: [2.6296e-12, 2.742e-12, 2.9653e-12, 3.2172e-12, 3.4345e-12, 3.6036e-12,
             3.7424e-12, 3.8755e-12, 4.0206e-12, 4.1828e-12, 4.2698e-12]
    fit_error: {rows: 11, median: 0.0026, mean: 0.0032, worst: 0.0104}
  activation:
    origin: measured
    source: "github.com/sitar-lab/NeuSight (l4)"
    call_s: 2.1988e-05
    byte_s: [2.6124e-12, 2.7405e-12, 2.9873e-12, 3.2589e-12, 3.4893e-12, 3.6668e-12,
             3.8116e-12, 3.9496e-12, 4.0987e-12, 4.2095e-12, 4.2439e-12]
    fit_error: {rows: 11, median: 0.0018, mean: 0.0019, worst: 0.0049}
  softmax:
    origin: measured
    source: "github.com/sitar-lab/NeuSight (l4)"
    call_s: 1.4785e-05
    byte_s: [0, 0, 0, 0, 0, 0,
             0, 0, 3.637e-12, 4.2371e-12, 4.2371e-12]
    fit_error: {rows: 15, median: 0.0074, mean: 0.0152, worst: 0.0804}
  norm_forward:
    origin: measured
    source: "github.com/sitar-lab/NeuSight (l4)"
    byte_s: [0, 0, 0, 0, 0, 0,
             0, 0, 4.1501e-12, 4.3483e-12, 4.3483e-12]
    fit_error: {rows: 15, median: 0.0246, mean: 0.0662, worst: 0.2817}
  norm_backward:
    origin: derived
    source: "from add, at the same time a byte"
    call_s: 7.9307e-06
    byte_s: [2.6296e-12, 2.742e-12, 2.9653e-12, 3.2172e-12, 3.4345e-12, 3.6036e-12,
             3.7424e-12, 3.8755e-12, 4.0206e-12, 4.1828e-12, 4.2698e-12]
  adam:
    origin: derived
    source: "from add, at the same time a byte"
    call_s: 7.9307e-06
    byte_s: [2.6296e-12, 2.742e-12, 2.9653e-12, 3.2172e-12, 3.4345e-12, 3.6036e-12,
             3.7424e-12, 3.8755e-12, 4.0206e-12, 4.1828e-12, 4.2698e-12]
  update:
    origin: derived
    source: "from add, at the same time a byte"
    call_s: 7.9307e-06
    byte_s: [2.6296e-12, 2.742e-12, 2.9653e-12, 3.2172e-12, 3.4345e-12, 3.6036e-12,
             3.7424e-12, 3.8755e-12, 4.0206e-12, 4.1828e-12, 4.2698e-12]
  reduction:
    origin: derived
    source: "from add, at the same time a byte"
    call_s: 7.9307e-06
    byte_s: [2.6296e-12, 2.742e-12, 2.9653e-12, 3.2172e-12, 3.4345e-12, 3.6036e-12,
             3.7424e-12, 3.8755e-12, 4.0206e-12, 4.1828e-12, 4.2698e-12]
  factorisation:
    origin: assumed
    source: "from add, at 1.7 times its time a byte"
    call_s: 7.9307e-06
    chain_s: 5e-07
    barrier_s: 3e-06
    byte_s: [4.4704e-12, 4.6614e-12, 5.041e-12, 5.4692e-12, 5.8386e-12, 6.1262e-12,
             6.362e-12, 6.5884e-12, 6.835e-12, 7.1108e-12, 7.2586e-12]
    overlap: 1.5

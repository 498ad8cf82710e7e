version: 2
source: "The peaks of platforms/datasheets/a100-pcie.yaml, and each part's source"
device: "NVIDIA A100 PCIe 80GB"
method: "Fitted by paddock calibrate kernels"
fp32_tflops: 19.5
tf32_tflops: 156
tensor_tflops: 312
bandwidth: 1935GB/s
multiprocessors: 108
memory_bytes: 85899345920
kind: gpu
launch: 10us
kernels:
  product_fp32:
    origin: measured
    source: "github.com/sitar-lab/NeuSight (a100-pcie-80)"
    call_s: 3.8287e-05
    flop_s: 5.6284e-14
    byte_s: 1.3461e-12
    overlap: 7
    last_wave: 0.096128
    small_tile: 0.85623
    fit_error: {rows: 608, median: 0.0370, mean: 0.0617, worst: 0.4601}
  product_tf32:
    origin: derived
    source: "from product_fp16, by the ratio of their peaks"
    call_s: 4.4803e-06
    flop_s: 8.3858e-15
    value_s: 1.9124e-12
    byte_s: 7.0373e-13
    overlap: 1.6829
    burst: 0.06122
    last_wave: 0.3304
    small_tile: 0.13907
  product_fp16:
    origin: scaled
    source: "by the peaks, from NVIDIA A100 SXM4 80GB; measured by github.com/ai-dynamo/aiconfigurator (a100-sxm4-80), github.com/microsoft/vidur (a100)"
    call_s: 4.4803e-06
    flop_s: 4.1929e-15
    value_s: 9.562e-13
    byte_s: 7.0373e-13
    overlap: 1.6829
    burst: 0.06122
    last_wave: 0.3304
    small_tile: 0.13907
  attention_forward:
    origin: scaled
    source: "by the peaks, from NVIDIA A100 SXM4 80GB; measured by github.com/ai-dynamo/aiconfigurator (a100-sxm4-80)"
    call_s: 1.2444e-05
    flop_s: 4.5473e-15
    value_s: 7.2069e-14
    chain_s: 3.1654e-10
    byte_s: 7.2017e-13
    overlap: 0.014373
    burst: 0.19777
  attention_backward:
    origin: derived
    source: "from attention_forward, at 3.2 times its time"
    call_s: 1.2444e-05
    flop_s: 5.8205e-15
    value_s: 9.2248e-14
    chain_s: 4.0517e-10
    byte_s: 7.2017e-13
    overlap: 0.014373
    burst: 0.19777
  add:
    origin: measured
    source: "github.com/sitar-lab/NeuSight (a100-pcie-80)"
    call_s: 1.5082e-05
    byte_s: [3.6609e-13, 3.8373e-13, 4.1716e-13, 4.5344e-13, 4.8384e-13, 5.0714e-13,
             5.2634e-13, 5.4507e-13, 5.657e-13, 5.8878e-13, 5.8878e-13]
    fit_error: {rows: 13, median: 0.0007, mean: 0.0015, worst: 0.0056}
  activation:
    origin: scaled
    source: "by the peaks, from NVIDIA A100 SXM4 80GB; measured by github.com/microsoft/vidur (a100)"
    call_s: 3.1367e-06
    byte_s: [0, 0, 0, 5.5996e-13, 5.5996e-13, 8.4718e-13,
             9.3429e-13, 1.0439e-12, 1.0439e-12, 1.0439e-12, 1.0439e-12]
  softmax:
    origin: measured
    source: "github.com/sitar-lab/NeuSight (a100-pcie-80)"
    call_s: 3.9268e-05
    byte_s: [7.6296e-15, 7.6296e-15, 9.1043e-15, 2.037e-14, 4.0051e-14, 6.5929e-14,
             9.6236e-14, 1.294e-13, 3.3401e-13, 5.9537e-13, 6.8197e-13]
    fit_error: {rows: 16, median: 0.1153, mean: 0.1327, worst: 0.3890}
  norm_forward:
    origin: measured
    source: "github.com/sitar-lab/NeuSight (a100-pcie-80)"
    call_s: 3.592e-05
    byte_s: [3.9984e-13, 4.152e-13, 4.5046e-13, 4.9578e-13, 5.398e-13, 5.7749e-13,
             6.0962e-13, 6.394e-13, 6.394e-13, 6.394e-13, 7.4746e-13]
    fit_error: {rows: 16, median: 0.1506, mean: 0.1254, worst: 0.1976}
  norm_backward:
    origin: derived
    source: "from add, at the same time a byte"
    call_s: 1.5082e-05
    byte_s: [3.6609e-13, 3.8373e-13, 4.1716e-13, 4.5344e-13, 4.8384e-13, 5.0714e-13,
             5.2634e-13, 5.4507e-13, 5.657e-13, 5.8878e-13, 5.8878e-13]
  adam:
    origin: derived
    source: "from add, at the same time a byte"
    call_s: 1.5082e-05
    byte_s: [3.6609e-13, 3.8373e-13, 4.1716e-13, 4.5344e-13, 4.8384e-13, 5.0714e-13,
             5.2634e-13, 5.4507e-13, 5.657e-13, 5.8878e-13, 5.8878e-13]
  update:
    origin: derived
    source: "from add, at the same time a byte"
    call_s: 1.5082e-05
    byte_s: [3.6609e-13, 3.8373e-13, 4.1716e-13, 4.5344e-13, 4.8384e-13, 5.0714e-13,
             5.2634e-13, 5.4507e-13, 5.657e-13, 5.8878e-13, 5.8878e-13]
  reduction:
    origin: derived
    source: "from add, at the same time a byte"
    call_s: 1.5082e-05
    byte_s: [3.6609e-13, 3.8373e-13, 4.1716e-13, 4.5344e-13, 4.8384e-13, 5.0714e-13,
             5.2634e-13, 5.4507e-13, 5.657e-13, 5.8878e-13, 5.8878e-13]
  factorisation:
    origin: assumed
    source: "from add, at 1.7 times its time a byte"
    call_s: 1.5082e-05
    chain_s: 5e-07
    barrier_s: 3e-06
    byte_s: [6.2236e-13, 6.5233e-13, 7.0918e-13, 7.7085e-13, 8.2252e-13, 8.6213e-13,
             8.9477e-13, 9.2663e-13, 9.6169e-13, 1.0009e-12, 1.0009e-12]
    overlap: 1.5

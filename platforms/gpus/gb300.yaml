version: 2
source: "The peaks of platforms/datasheets/gb300.yaml, and each part's source"
device: "NVIDIA GB300, one GPU of the superchip's two"
method: "Fitted by paddock calibrate kernels"
fp32_tflops: 90
tf32_tflops: 1250
tensor_tflops: 2500
fp8_tflops: 5000
bandwidth: 8000GB/s
multiprocessors: 152
memory_bytes: 298013687808
kind: gpu
launch: 10us
kernels:
  product_fp32:
    origin: scaled
    source: "by the peaks, from NVIDIA H100 SXM5 80GB; measured by github.com/sitar-lab/NeuSight (h100-sxm)"
    call_s: 2.0871e-05
    flop_s: 1.4171e-14
    value_s: 8.9102e-13
    overlap: 5.4403
    last_wave: 1
    small_tile: 0.22767
  product_tf32:
    origin: derived
    source: "from product_fp16, by the ratio of their peaks"
    call_s: 2.3697e-06
    flop_s: 1.2731e-15
    value_s: 1.3868e-13
    byte_s: 1.5891e-13
    overlap: 2.3519
    burst: 0.12482
    last_wave: 0.10651
    small_tile: 2.9998
  product_fp16:
    origin: scaled
    source: "by the peaks, from NVIDIA B200, as in an HGX B200; measured by github.com/ai-dynamo/aiconfigurator (b200)"
    call_s: 2.3697e-06
    flop_s: 6.3654e-16
    value_s: 6.9341e-14
    byte_s: 1.5891e-13
    overlap: 2.3519
    burst: 0.12482
    last_wave: 0.10651
    small_tile: 2.9998
  product_fp8:
    origin: scaled
    source: "by the peaks, from NVIDIA B200, as in an HGX B200; measured by github.com/ai-dynamo/aiconfigurator (b200)"
    call_s: 5.2473e-06
    flop_s: 4.059e-16
    value_s: 5.287e-13
    cast_s: 6.4667e-13
    byte_s: 1.2131e-13
    overlap: 0.84164
    burst: 0.35
    last_wave: 0.59423
    small_tile: 1.7765
  attention_forward:
    origin: measured
    source: "github.com/NVIDIA/cudnn-frontend (gb300)"
    call_s: 3.4322e-06
    flop_s: 3.9555e-16
    value_s: 6.2123e-14
    chain_s: 2.7035e-11
    byte_s: 2.5733e-13
    overlap: 0.63654
    burst: 0.064573
    fit_error: {rows: 9, median: 0.0151, mean: 0.0185, worst: 0.0359}
  attention_backward:
    origin: measured
    source: "github.com/NVIDIA/cudnn-frontend (gb300)"
    call_s: 7.1993e-05
    flop_s: 7.0295e-16
    byte_s: 3.241e-13
    burst: 0.35
    fit_error: {rows: 8, median: 0.0696, mean: 0.0691, worst: 0.1173}
  add:
    origin: scaled
    source: "by the peaks, from NVIDIA H100 SXM5 80GB; measured by github.com/microsoft/vidur (h100)"
    call_s: 1.7184e-06
    byte_s: [0, 2.5892e-16, 5.1448e-14, 5.1448e-14, 8.082e-14, 8.082e-14,
             8.082e-14, 9.7596e-14, 1.1211e-13, 1.2086e-13, 1.2998e-13]
  activation:
    origin: scaled
    source: "by the peaks, from NVIDIA H100 SXM5 80GB; measured by github.com/microsoft/vidur (h100)"
    call_s: 2.0361e-06
    byte_s: [0, 2.9614e-14, 2.9614e-14, 1.1054e-13, 1.7908e-13, 2.0215e-13,
             2.0746e-13, 2.0746e-13, 2.1441e-13, 2.1441e-13, 2.1441e-13]
  softmax:
    origin: scaled
    source: "by the peaks, from NVIDIA A100 PCIe 80GB; measured by github.com/sitar-lab/NeuSight (a100-pcie-80)"
    call_s: 3.9268e-05
    byte_s: [1.8454e-15, 1.8454e-15, 2.2021e-15, 4.927e-15, 9.687e-15, 1.5947e-14,
             2.3277e-14, 3.1298e-14, 8.079e-14, 1.4401e-13, 1.6495e-13]
  norm_forward:
    origin: measured
    source: "github.com/NVIDIA/cudnn-frontend (gb300)"
    call_s: 3.5252e-06
    byte_s: [0, 0, 0, 0, 0, 1.492e-13,
             1.492e-13, 1.492e-13, 1.492e-13, 1.492e-13, 1.5005e-13]
    fit_error: {rows: 4, median: 0.0557, mean: 0.0879, worst: 0.2188}
  norm_backward:
    origin: measured
    source: "github.com/NVIDIA/cudnn-frontend (gb300)"
    call_s: 8.6237e-06
    byte_s: [0, 0, 0, 0, 0, 2.6777e-15,
             1.6697e-13, 1.6697e-13, 1.6697e-13, 1.6697e-13, 1.6697e-13]
    fit_error: {rows: 4, median: 0.1146, mean: 0.1146, worst: 0.2163}
  adam:
    origin: derived
    source: "from add, at the same time a byte"
    call_s: 1.7184e-06
    byte_s: [0, 2.5892e-16, 5.1448e-14, 5.1448e-14, 8.082e-14, 8.082e-14,
             8.082e-14, 9.7596e-14, 1.1211e-13, 1.2086e-13, 1.2998e-13]
  update:
    origin: derived
    source: "from add, at the same time a byte"
    call_s: 1.7184e-06
    byte_s: [0, 2.5892e-16, 5.1448e-14, 5.1448e-14, 8.082e-14, 8.082e-14,
             8.082e-14, 9.7596e-14, 1.1211e-13, 1.2086e-13, 1.2998e-13]
  reduction:
    origin: derived
    source: "from add, at the same time a byte"
    call_s: 1.7184e-06
    byte_s: [0, 2.5892e-16, 5.1448e-14, 5.1448e-14, 8.082e-14, 8.082e-14,
             8.082e-14, 9.7596e-14, 1.1211e-13, 1.2086e-13, 1.2998e-13]
  factorisation:
    origin: assumed
    source: "from add, at 1.7 times its time a byte"
    call_s: 1.7184e-06
    chain_s: 5e-07
    barrier_s: 3e-06
    byte_s: [0, 4.4016e-16, 8.7462e-14, 8.7462e-14, 1.3739e-13, 1.3739e-13,
             1.3739e-13, 1.6591e-13, 1.9059e-13, 2.0546e-13, 2.2097e-13]
    overlap: 1.5

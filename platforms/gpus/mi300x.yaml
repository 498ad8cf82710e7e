# An estimate: the peaks are published, and the shares of them that kernels reach are assumed.
version: 2
source: github.com/ROCm/ROCm, docs/conceptual/gpu-arch/mi300.md
device: AMD Instinct MI300X
fp32_tflops: 163.4
tensor_tflops: 1307.4  # dense fp16
tf32_tflops: 653.7  # assumed: half of fp16
fp8_tflops: 2614.8  # assumed: twice fp16
bandwidth: 5300GB/s
memory: 192GiB  # emergentmind.com/topics/amd-mi300x-gpu

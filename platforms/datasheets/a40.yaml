# Published peaks, but for those that are marked.
version: 2
source: github.com/astroC86/gpu-datasheet, and as noted
device: NVIDIA A40
fp32_tflops: 37.4  # sysrqmts.com/fr/gpus/compare/nvidia-a40-pcie-vs-nvidia-quadro-rtx-6000
tensor_tflops: 149.7  # dense fp16
tf32_tflops: 74.85  # assumed: half of fp16
fp8_tflops: 0
bandwidth: 696GB/s
memory: 48GB
multiprocessors: 84  # assumed

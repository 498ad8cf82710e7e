# An estimate: the rates of the type that it is like, scaled by these published peaks.
version: 2
source: sysrqmts.com/fr/gpus/compare/nvidia-a40-pcie-vs-nvidia-quadro-rtx-6000
device: NVIDIA Quadro RTX 6000
like: v100
fp32_tflops: 16.3
tensor_tflops: 130.5  # dense fp16: 576 tensor cores at 1,770 MHz, each doing 128 FLOPs a cycle as a T4's do
bandwidth: 672GB/s
memory: 24GiB
multiprocessors: 72  # assumed

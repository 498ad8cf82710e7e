# An estimate: the rates of the type that it is like, scaled by these published peaks.
version: 2
source: github.com/ai-dynamo/aiconfigurator, systems/b300_sxm.yaml
device: NVIDIA B300, as in an HGX B300
like: b200
fp32_tflops: 80  # assumed: the B200's, whose fp16 peak it shares
tensor_tflops: 2250  # dense fp16
bandwidth: 7750GB/s
memory: 275040MiB

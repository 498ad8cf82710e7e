# Hosts, workloads' use of them, and out-of-band streams. None of these figures was measured by us.
# "Poster" is Groves, Grant and Arnold, Network-Induced Memory Contention (2016).
version: 1

hosts:
  # Two Sandy Bridge sockets with an onload NIC, as in the poster's study of LAMMPS.
  onload:
    memory: 70GB/s       # assumed: about 70% of eight DDR3-1600 channels
    cache: 40MiB         # assumed: 20 MiB a socket
    cores: 16            # assumed: 8 a socket
    nic: onload          # published (poster)
    core_rate: 7GB/s     # fitted: the poster's 100% slowdown of one node, amid its 2 to 5 GB/s
    dwell: 1ms           # assumed
    offload_card: 4GB/s  # assumed: a QDR card's data rate
    gpudirect: false     # assumed
    copy: 12GB/s         # assumed: PCIe 3
  # An offload NIC on a narrow bus.
  old-offload:
    memory: 17GB/s       # assumed, so that STREAM loses a fifth at 3.5 GB/s
    cache: 8MiB          # assumed, as is all below
    cores: 8
    nic: offload
    core_rate: 7GB/s
    dwell: 1ms
    offload_card: 0
    gpudirect: false
    copy: 6GB/s
  # A two-socket server for GPUs. All its figures are assumed.
  gpu-server:
    memory: 300GB/s
    cache: 256MiB
    cores: 64
    nic: offload
    core_rate: 7GB/s
    dwell: 1ms
    offload_card: 0
    gpudirect: true
    copy: 25GB/s

# For one worker. All are assumed. A job that names none gets its workload's, or else `training`.
workloads:
  training: {share: 20%, cores: 8, bandwidth: 8GB/s, memory_bound: 40%, working_set: 32MiB, reuse: 2}
  # Input pipelines that decode and augment.
  cifar10: {share: 25%, cores: 4, bandwidth: 4GB/s, memory_bound: 30%, working_set: 8MiB, reuse: 2}
  imagenet: {share: 35%, cores: 12, bandwidth: 15GB/s, memory_bound: 45%, working_set: 64MiB, reuse: 2}
  yolov3: {share: 30%, cores: 8, bandwidth: 12GB/s, memory_bound: 45%, working_set: 64MiB, reuse: 2}
  deepspeech2: {share: 15%, cores: 4, bandwidth: 4GB/s, memory_bound: 30%, working_set: 16MiB, reuse: 2}
  # Tokens that are ready made, and look-ups in large tables.
  bert: {share: 5%, cores: 1, bandwidth: 0.5GB/s, memory_bound: 20%, working_set: 4MiB, reuse: 3}
  ncf: {share: 50%, cores: 4, bandwidth: 10GB/s, memory_bound: 70%, working_set: 256MiB, reuse: 0.5}
  # Programs that run on the host alone: one that fills the bus, and a process for each core.
  stream: {share: 100%, cores: inf, bandwidth: inf, memory_bound: 100%, working_set: 0, reuse: 0}
  lammps: {share: 100%, cores: 1, bandwidth: 1GB/s, memory_bound: 25%, working_set: 4MiB, reuse: 2}

streams:
  checkpoint: {direction: out, rate: 2GB/s, for: 5s}  # assumed
  staging: {direction: in, rate: 3.5GB/s, for: 1s}    # published (poster): 1 s writes, 2 to 5 GB/s
  analytics: {direction: out, rate: 500MB/s, for: 1s} # assumed

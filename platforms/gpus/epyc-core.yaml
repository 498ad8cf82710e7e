version: 1
source: measured
device: "AMD EPYC (1 thread, AVX2)"
driver: "Linux 7.3.0-fc-v793, OpenBLAS 0.3.21 NO_LAPACKE DYNAMIC_ARCH NO_AFFINITY Cooperlake MAX_THREADS=64"
method: >-
  fp32, timed by the monotonic clock. The fastest of 15 repeats, after a warm-up.
  Factorisation under the block-diagonal schedule. Non-negative least squares on
  relative error; fit_error is on the sizes left out.
memory_bytes: 25273532416
kernels:
  mlp:
    call_s: 0.000000e+00
    flop_s: 9.670411e-12
    value_s: 8.866646e-11
    byte_s: [0.000000e+00, 0.000000e+00, 1.735237e-11, 2.559536e-11, 2.559536e-11, 2.559536e-11,
             6.448791e-11, 1.038999e-10, 1.150256e-10, 1.297178e-10, 1.297178e-10]
    fit_error: {mean: 0.0257, worst: 0.0659}
  factorisation:
    call_s: 3.814533e-05
    flop_s: 7.704518e-12
    value_s: 5.493273e-09
    byte_s: [2.542541e-14, 1.840436e-12, 2.710681e-12, 3.379497e-12, 4.145395e-12, 4.146344e-12,
             7.352153e-12, 1.442446e-11, 1.628550e-11, 1.628550e-11, 1.628550e-11]
    fit_error: {mean: 0.0456, worst: 0.0776}
  update:
    call_s: 2.213099e-07
    flop_s: 0.000000e+00
    value_s: 0.000000e+00
    byte_s: [5.359664e-12, 5.498211e-12, 6.288367e-12, 6.288367e-12, 6.288367e-12, 6.288367e-12,
             7.076656e-12, 1.468279e-11, 1.739636e-11, 2.024914e-11, 2.024914e-11]
    fit_error: {mean: 0.0352, worst: 0.1195}
  reduction:
    call_s: 0.000000e+00
    flop_s: 0.000000e+00
    value_s: 0.000000e+00
    byte_s: [5.169662e-12, 5.692723e-12, 6.666781e-12, 6.666781e-12, 6.666781e-12, 6.666781e-12,
             7.768512e-12, 1.317439e-11, 1.771430e-11, 2.218877e-11, 2.218877e-11]
    fit_error: {mean: 0.0817, worst: 0.2794}
timings:
  - {kernel: mlp, size: 256-128-10 batch 16, time_s: 2.6373e-05, spread: 0.175, predicted_s: 2.7093e-05, left_out: false}
  - {kernel: mlp, size: 784-128-10 batch 16, time_s: 9.5950e-05, spread: 0.067, predicted_s: 9.5173e-05, left_out: false}
  - {kernel: mlp, size: 256-256-256-10 batch 16, time_s: 1.5937e-04, spread: 0.133, predicted_s: 1.5575e-04, left_out: false}
  - {kernel: mlp, size: 784-512-256-10 batch 16, time_s: 5.7021e-04, spread: 0.141, predicted_s: 5.7142e-04, left_out: false}
  - {kernel: mlp, size: 640-640-640-10 batch 16, time_s: 1.0321e-03, spread: 0.143, predicted_s: 1.0485e-03, left_out: false}
  - {kernel: mlp, size: 896-832-768-10 batch 16, time_s: 2.0472e-03, spread: 0.258, predicted_s: 2.1567e-03, left_out: false}
  - {kernel: mlp, size: 784-1024-1024-10 batch 16, time_s: 3.7479e-03, spread: 0.227, predicted_s: 3.4258e-03, left_out: false}
  - {kernel: mlp, size: 1152-1280-1024-10 batch 16, time_s: 6.0340e-03, spread: 0.149, predicted_s: 5.8549e-03, left_out: false}
  - {kernel: mlp, size: 1024-1792-896-10 batch 16, time_s: 6.8535e-03, spread: 0.179, predicted_s: 7.3824e-03, left_out: false}
  - {kernel: mlp, size: 1024-2048-2048-10 batch 16, time_s: 1.5829e-02, spread: 0.208, predicted_s: 1.5428e-02, left_out: false}
  - {kernel: mlp, size: 2048-3072-2048-10 batch 16, time_s: 3.1472e-02, spread: 0.088, predicted_s: 3.1259e-02, left_out: false}
  - {kernel: mlp, size: 512-192-10 batch 32, time_s: 1.5876e-04, spread: 0.080, predicted_s: 1.5920e-04, left_out: true}
  - {kernel: mlp, size: 784-256-10 batch 32, time_s: 3.1370e-04, spread: 0.092, predicted_s: 3.2905e-04, left_out: true}
  - {kernel: mlp, size: 512-384-384-10 batch 32, time_s: 6.5564e-04, spread: 0.110, predicted_s: 6.7006e-04, left_out: true}
  - {kernel: mlp, size: 784-768-768-10 batch 32, time_s: 2.7720e-03, spread: 0.197, predicted_s: 2.7202e-03, left_out: true}
  - {kernel: mlp, size: 1280-1536-1280-10 batch 32, time_s: 1.1301e-02, spread: 0.113, predicted_s: 1.1745e-02, left_out: true}
  - {kernel: mlp, size: 256-128-10 batch 64, time_s: 1.0012e-04, spread: 0.104, predicted_s: 9.6529e-05, left_out: false}
  - {kernel: mlp, size: 784-128-10 batch 64, time_s: 2.8570e-04, spread: 0.080, predicted_s: 2.9459e-04, left_out: false}
  - {kernel: mlp, size: 256-256-256-10 batch 64, time_s: 4.7006e-04, spread: 0.079, predicted_s: 4.8138e-04, left_out: false}
  - {kernel: mlp, size: 784-512-256-10 batch 64, time_s: 1.7181e-03, spread: 0.082, predicted_s: 1.7131e-03, left_out: false}
  - {kernel: mlp, size: 640-640-640-10 batch 64, time_s: 3.0398e-03, spread: 0.117, predicted_s: 3.0031e-03, left_out: false}
  - {kernel: mlp, size: 896-832-768-10 batch 64, time_s: 5.5432e-03, spread: 0.131, predicted_s: 5.3869e-03, left_out: false}
  - {kernel: mlp, size: 784-1024-1024-10 batch 64, time_s: 8.2205e-03, spread: 0.168, predicted_s: 7.9200e-03, left_out: false}
  - {kernel: mlp, size: 1152-1280-1024-10 batch 64, time_s: 1.2227e-02, spread: 0.133, predicted_s: 1.2335e-02, left_out: false}
  - {kernel: mlp, size: 1024-1792-896-10 batch 64, time_s: 1.5162e-02, spread: 0.088, predicted_s: 1.5356e-02, left_out: false}
  - {kernel: mlp, size: 1024-2048-2048-10 batch 64, time_s: 3.2027e-02, spread: 0.123, predicted_s: 3.1165e-02, left_out: false}
  - {kernel: mlp, size: 2048-3072-2048-10 batch 64, time_s: 5.9145e-02, spread: 0.117, predicted_s: 6.0655e-02, left_out: false}
  - {kernel: mlp, size: 512-192-10 batch 128, time_s: 5.3429e-04, spread: 0.049, predicted_s: 5.5208e-04, left_out: true}
  - {kernel: mlp, size: 784-256-10 batch 128, time_s: 1.0577e-03, spread: 0.064, predicted_s: 1.1131e-03, left_out: true}
  - {kernel: mlp, size: 512-384-384-10 batch 128, time_s: 2.2441e-03, spread: 0.091, predicted_s: 2.2878e-03, left_out: true}
  - {kernel: mlp, size: 784-768-768-10 batch 128, time_s: 8.2558e-03, spread: 0.188, predicted_s: 8.3698e-03, left_out: true}
  - {kernel: mlp, size: 1280-1536-1280-10 batch 128, time_s: 2.8354e-02, spread: 0.110, predicted_s: 3.0221e-02, left_out: true}
  - {kernel: mlp, size: 256-128-10 batch 256, time_s: 3.7033e-04, spread: 0.083, predicted_s: 3.7427e-04, left_out: false}
  - {kernel: mlp, size: 784-128-10 batch 256, time_s: 1.0482e-03, spread: 0.062, predicted_s: 1.0922e-03, left_out: false}
  - {kernel: mlp, size: 256-256-256-10 batch 256, time_s: 1.7236e-03, spread: 0.084, predicted_s: 1.7839e-03, left_out: false}
  - {kernel: mlp, size: 784-512-256-10 batch 256, time_s: 6.3720e-03, spread: 0.091, predicted_s: 6.2800e-03, left_out: false}
  - {kernel: mlp, size: 640-640-640-10 batch 256, time_s: 1.1015e-02, spread: 0.104, predicted_s: 1.0822e-02, left_out: false}
  - {kernel: mlp, size: 896-832-768-10 batch 256, time_s: 1.8312e-02, spread: 0.110, predicted_s: 1.8308e-02, left_out: false}
  - {kernel: mlp, size: 784-1024-1024-10 batch 256, time_s: 2.5875e-02, spread: 0.114, predicted_s: 2.5897e-02, left_out: false}
  - {kernel: mlp, size: 1152-1280-1024-10 batch 256, time_s: 3.7309e-02, spread: 0.103, predicted_s: 3.8256e-02, left_out: false}
  - {kernel: mlp, size: 1024-1792-896-10 batch 256, time_s: 4.5163e-02, spread: 0.093, predicted_s: 4.7251e-02, left_out: false}
  - {kernel: mlp, size: 512-192-10 batch 512, time_s: 2.0676e-03, spread: 0.037, predicted_s: 2.1236e-03, left_out: true}
  - {kernel: mlp, size: 784-256-10 batch 512, time_s: 4.2184e-03, spread: 0.065, predicted_s: 4.2493e-03, left_out: true}
  - {kernel: mlp, size: 512-384-384-10 batch 512, time_s: 8.8301e-03, spread: 0.056, predicted_s: 8.7589e-03, left_out: true}
  - {kernel: mlp, size: 784-768-768-10 batch 512, time_s: 3.0983e-02, spread: 0.085, predicted_s: 3.0968e-02, left_out: true}
  - {kernel: mlp, size: 256-128-10 batch 1024, time_s: 1.5199e-03, spread: 0.034, predicted_s: 1.4853e-03, left_out: false}
  - {kernel: mlp, size: 784-128-10 batch 1024, time_s: 4.4293e-03, spread: 0.078, predicted_s: 4.2829e-03, left_out: false}
  - {kernel: mlp, size: 256-256-256-10 batch 1024, time_s: 7.0864e-03, spread: 0.078, predicted_s: 6.9939e-03, left_out: false}
  - {kernel: mlp, size: 784-512-256-10 batch 1024, time_s: 2.5287e-02, spread: 0.065, predicted_s: 2.4547e-02, left_out: false}
  - {kernel: mlp, size: 640-640-640-10 batch 1024, time_s: 4.2923e-02, spread: 0.069, predicted_s: 4.2096e-02, left_out: false}
  - {kernel: factorisation, size: 1639 by 409 rank 32, time_s: 1.9025e-04, spread: 0.183, predicted_s: 1.9131e-04, left_out: false}
  - {kernel: factorisation, size: 410 by 102 rank 128, time_s: 1.0726e-04, spread: 0.385, predicted_s: 1.0693e-04, left_out: false}
  - {kernel: factorisation, size: 3277 by 819 rank 32, time_s: 3.8008e-04, spread: 0.176, predicted_s: 3.8344e-04, left_out: false}
  - {kernel: factorisation, size: 820 by 204 rank 128, time_s: 2.1512e-04, spread: 0.448, predicted_s: 2.1401e-04, left_out: false}
  - {kernel: factorisation, size: 6554 by 1638 rank 32, time_s: 7.6463e-04, spread: 0.029, predicted_s: 7.6609e-04, left_out: false}
  - {kernel: factorisation, size: 1639 by 409 rank 128, time_s: 4.2705e-04, spread: 0.021, predicted_s: 4.2658e-04, left_out: false}
  - {kernel: factorisation, size: 2458 by 614 rank 64, time_s: 4.2302e-04, spread: 0.015, predicted_s: 4.0286e-04, left_out: true}
  - {kernel: factorisation, size: 13108 by 3276 rank 32, time_s: 1.5388e-03, spread: 0.033, predicted_s: 1.5515e-03, left_out: false}
  - {kernel: factorisation, size: 3277 by 819 rank 128, time_s: 8.7562e-04, spread: 0.014, predicted_s: 8.7145e-04, left_out: false}
  - {kernel: factorisation, size: 26215 by 6553 rank 32, time_s: 3.1817e-03, spread: 0.170, predicted_s: 3.1963e-03, left_out: false}
  - {kernel: factorisation, size: 6554 by 1638 rank 128, time_s: 1.8391e-03, spread: 0.244, predicted_s: 1.8340e-03, left_out: false}
  - {kernel: factorisation, size: 9831 by 2457 rank 64, time_s: 1.7090e-03, spread: 0.126, predicted_s: 1.6851e-03, left_out: true}
  - {kernel: factorisation, size: 52429 by 13107 rank 32, time_s: 6.4003e-03, spread: 0.343, predicted_s: 6.3547e-03, left_out: false}
  - {kernel: factorisation, size: 13108 by 3276 rank 128, time_s: 3.6143e-03, spread: 0.552, predicted_s: 3.6302e-03, left_out: false}
  - {kernel: factorisation, size: 104858 by 26214 rank 32, time_s: 1.5511e-02, spread: 0.288, predicted_s: 1.4873e-02, left_out: false}
  - {kernel: factorisation, size: 26215 by 6553 rank 128, time_s: 9.1560e-03, spread: 0.679, predicted_s: 9.3862e-03, left_out: false}
  - {kernel: factorisation, size: 39322 by 9830 rank 64, time_s: 8.0917e-03, spread: 0.286, predicted_s: 7.7434e-03, left_out: true}
  - {kernel: factorisation, size: 209716 by 52428 rank 32, time_s: 3.8793e-02, spread: 0.124, predicted_s: 3.9423e-02, left_out: false}
  - {kernel: factorisation, size: 52429 by 13107 rank 128, time_s: 2.8660e-02, spread: 0.182, predicted_s: 2.8282e-02, left_out: false}
  - {kernel: factorisation, size: 104858 by 26214 rank 128, time_s: 6.2568e-02, spread: 0.140, predicted_s: 6.1551e-02, left_out: false}
  - {kernel: factorisation, size: 157287 by 39321 rank 64, time_s: 4.6579e-02, spread: 0.121, predicted_s: 5.0192e-02, left_out: true}
  - {kernel: factorisation, size: 209716 by 52428 rank 128, time_s: 1.2120e-01, spread: 0.295, predicted_s: 1.2306e-01, left_out: false}
  - {kernel: update, size: 2730 floats, time_s: 5.1331e-07, spread: 0.049, predicted_s: 5.1395e-07, left_out: false}
  - {kernel: update, size: 21845 floats, time_s: 2.5649e-06, spread: 0.056, predicted_s: 2.5629e-06, left_out: false}
  - {kernel: update, size: 43690 floats, time_s: 5.0251e-06, spread: 0.245, predicted_s: 5.0256e-06, left_out: false}
  - {kernel: update, size: 32768 floats, time_s: 3.7776e-06, spread: 0.028, predicted_s: 3.7869e-06, left_out: true}
  - {kernel: update, size: 87381 floats, time_s: 1.1645e-05, spread: 0.037, predicted_s: 1.1211e-05, left_out: false}
  - {kernel: update, size: 65536 floats, time_s: 8.4097e-06, spread: 0.038, predicted_s: 8.0338e-06, left_out: true}
  - {kernel: update, size: 174762 floats, time_s: 2.1831e-05, spread: 0.021, predicted_s: 2.2201e-05, left_out: false}
  - {kernel: update, size: 131072 floats, time_s: 1.7055e-05, spread: 0.053, predicted_s: 1.6706e-05, left_out: true}
  - {kernel: update, size: 349525 floats, time_s: 4.3890e-05, spread: 0.042, predicted_s: 4.4180e-05, left_out: false}
  - {kernel: update, size: 262144 floats, time_s: 3.2551e-05, spread: 0.047, predicted_s: 3.3190e-05, left_out: true}
  - {kernel: update, size: 699050 floats, time_s: 8.7146e-05, spread: 0.219, predicted_s: 8.8139e-05, left_out: false}
  - {kernel: update, size: 524288 floats, time_s: 6.5727e-05, spread: 0.241, predicted_s: 6.6160e-05, left_out: true}
  - {kernel: update, size: 1398101 floats, time_s: 1.9784e-04, spread: 0.398, predicted_s: 1.9810e-04, left_out: false}
  - {kernel: update, size: 1048576 floats, time_s: 1.3699e-04, spread: 0.196, predicted_s: 1.4177e-04, left_out: true}
  - {kernel: update, size: 2796202 floats, time_s: 8.2295e-04, spread: 0.124, predicted_s: 8.2134e-04, left_out: false}
  - {kernel: update, size: 2097152 floats, time_s: 5.4929e-04, spread: 0.266, predicted_s: 4.8366e-04, left_out: true}
  - {kernel: update, size: 5592405 floats, time_s: 1.9458e-03, spread: 0.252, predicted_s: 1.9460e-03, left_out: false}
  - {kernel: update, size: 4194304 floats, time_s: 1.3790e-03, spread: 0.228, predicted_s: 1.3651e-03, left_out: true}
  - {kernel: update, size: 11184810 floats, time_s: 4.6973e-03, spread: 0.123, predicted_s: 4.5299e-03, left_out: false}
  - {kernel: update, size: 8388608 floats, time_s: 3.4162e-03, spread: 0.170, predicted_s: 3.1988e-03, left_out: true}
  - {kernel: update, size: 22369621 floats, time_s: 8.7804e-03, spread: 0.285, predicted_s: 9.0595e-03, left_out: false}
  - {kernel: update, size: 16777216 floats, time_s: 7.0069e-03, spread: 0.320, predicted_s: 6.7947e-03, left_out: true}
  - {kernel: reduction, size: 4096 floats, time_s: 2.3459e-07, spread: 0.048, predicted_s: 2.5410e-07, left_out: false}
  - {kernel: reduction, size: 32768 floats, time_s: 2.2586e-06, spread: 0.099, predicted_s: 2.0328e-06, left_out: false}
  - {kernel: reduction, size: 65536 floats, time_s: 4.4765e-06, spread: 0.082, predicted_s: 4.4769e-06, left_out: false}
  - {kernel: reduction, size: 49152 floats, time_s: 3.3674e-06, spread: 0.037, predicted_s: 3.2297e-06, left_out: true}
  - {kernel: reduction, size: 131072 floats, time_s: 1.0627e-05, spread: 0.031, predicted_s: 1.0486e-05, left_out: false}
  - {kernel: reduction, size: 98304 floats, time_s: 7.7044e-06, spread: 0.026, predicted_s: 7.3876e-06, left_out: true}
  - {kernel: reduction, size: 262144 floats, time_s: 2.0741e-05, spread: 0.032, predicted_s: 2.0972e-05, left_out: false}
  - {kernel: reduction, size: 196608 floats, time_s: 1.6092e-05, spread: 0.037, predicted_s: 1.5729e-05, left_out: true}
  - {kernel: reduction, size: 524288 floats, time_s: 4.2277e-05, spread: 0.107, predicted_s: 4.1944e-05, left_out: false}
  - {kernel: reduction, size: 393216 floats, time_s: 3.1122e-05, spread: 0.132, predicted_s: 3.1458e-05, left_out: true}
  - {kernel: reduction, size: 1048576 floats, time_s: 8.3088e-05, spread: 0.075, predicted_s: 8.3888e-05, left_out: false}
  - {kernel: reduction, size: 786432 floats, time_s: 6.2414e-05, spread: 0.157, predicted_s: 6.2916e-05, left_out: true}
  - {kernel: reduction, size: 2097152 floats, time_s: 1.9524e-04, spread: 0.281, predicted_s: 1.9550e-04, left_out: false}
  - {kernel: reduction, size: 1572864 floats, time_s: 1.3081e-04, spread: 0.076, predicted_s: 1.3800e-04, left_out: true}
  - {kernel: reduction, size: 4194304 floats, time_s: 6.6339e-04, spread: 0.537, predicted_s: 6.6309e-04, left_out: false}
  - {kernel: reduction, size: 3145728 floats, time_s: 5.7261e-04, spread: 0.207, predicted_s: 4.1262e-04, left_out: true}
  - {kernel: reduction, size: 8388608 floats, time_s: 1.7833e-03, spread: 0.331, predicted_s: 1.7832e-03, left_out: false}
  - {kernel: reduction, size: 6291456 floats, time_s: 1.5263e-03, spread: 0.093, predicted_s: 1.1951e-03, left_out: true}
  - {kernel: reduction, size: 16777216 floats, time_s: 4.4947e-03, spread: 0.180, predicted_s: 4.4672e-03, left_out: false}
  - {kernel: reduction, size: 12582912 floats, time_s: 3.3741e-03, spread: 0.156, predicted_s: 3.0700e-03, left_out: true}
  - {kernel: reduction, size: 33554432 floats, time_s: 8.9152e-03, spread: 0.171, predicted_s: 8.9344e-03, left_out: false}
  - {kernel: reduction, size: 25165824 floats, time_s: 7.0720e-03, spread: 0.096, predicted_s: 6.7008e-03, left_out: true}

kernels_test_dep = declare_dependency(
  link_with: static_library(
    'kernels-test-support',
    'call_check.c',
    'call_reference.c',
    'check.c',
    'mlp_problem.c',
    'reference.c',
    'replay.c',
    include_directories: kernels_private,
    dependencies: kernels_dep,
  ),
  compile_args: kernels_args,
  include_directories: kernels_private,
  dependencies: kernels_dep,
)

kernels_fibres_dep = declare_dependency(
  link_with: static_library(
    'kernels-fibres',
    'fibres/kernels.cpp',
    'fibres/scheduler.cpp',
    include_directories: [include_directories('fibres'), kernels_private],
    dependencies: kernels_dep,
    override_options: ['cpp_std=c++17'],
  ),
)

# The program, its source, what it links, and the back ends that it is run on.
kernels_tests = [
  ['calibration', 'calibration.c', [kernels_blas_dep], ['cpu']],
  ['calls', 'calls.c', [kernels_blas_dep, kernels_cublas_dep], ['cpu', 'gpu']],
  ['calls', 'calls.c', [kernels_blas_dep, kernels_fibres_dep], ['fibres']],
  ['cost', 'cost.c', [], ['cpu']],
  ['dense', 'dense.c', [kernels_blas_dep, kernels_cublas_dep], ['cpu', 'gpu']],
  ['dense', 'dense.c', [kernels_blas_dep, kernels_fibres_dep], ['fibres']],
  ['factorisation', 'factorisation.c', [], ['cpu']],
  ['fit', 'fit.c', [], ['cpu']],
  ['guards', 'guards.c', [kernels_fibres_dep], ['fibres']],
  ['learner', 'learner.c', [kernels_blas_dep], ['cpu']],
  ['missing-gpu', 'missing_gpu.c', [kernels_cublas_dep], ['cpu']],
  ['plans', 'plans.c', [], ['cpu']],
  ['schedules', 'schedules.c', [kernels_cuda_dep], ['cpu', 'gpu']],
  ['schedules', 'schedules.c', [kernels_fibres_dep], ['fibres']],
  ['sustained', 'sustained.c', [], ['cpu']],
]
if kernels_have_cuda
  kernels_curand_test = custom_target(
    'cuda-curand-test',
    input: 'curand.cu',
    output: 'curand.o',
    depfile: 'curand.d',
    command: kernels_compile_cuda,
  )
  kernels_tests += [['curand', kernels_curand_test, [kernels_cuda_dep], ['cpu']]]
endif

foreach entry : kernels_tests
  program = executable(
    entry[0] + (entry[3] == ['fibres'] ? '-fibres' : ''),
    entry[1],
    dependencies: [kernels_test_dep, entry[2]],
  )
  foreach target : entry[3]
    test(entry[0] + '-' + target, program, args: target, suite: 'kernels', timeout: 300)
  endforeach
endforeach

test('old-nvcc', find_program('old_nvcc.sh'), suite: 'kernels')
test('measure', find_program('measure.sh'), suite: 'kernels')

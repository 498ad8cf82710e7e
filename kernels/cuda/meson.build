# nvcc runs as a custom target because meson's own CUDA support misses edits to headers.

kernels_nvcc = find_program('nvcc', '/usr/local/cuda/bin/nvcc', required: get_option('cuda'))
kernels_have_cuda = kernels_nvcc.found()

if kernels_have_cuda
  kernels_probe = run_command(files('architectures.sh'), kernels_nvcc.full_path(), check: false)
  kernels_have_cuda = kernels_probe.returncode() == 0
  if not kernels_have_cuda and get_option('cuda').enabled()
    error(kernels_probe.stderr())
  elif not kernels_have_cuda
    message('Building without CUDA. ' + kernels_probe.stderr())
  endif
endif

if kernels_have_cuda
  kernels_toolkit = import('fs').parent(import('fs').parent(kernels_nvcc.full_path()))
  kernels_cuda_dirs = [kernels_toolkit / 'lib64', kernels_toolkit / 'lib', '/usr/local/cuda/lib64']
  kernels_cudart = kernels_cc.find_library(
    'cudart_static',
    dirs: kernels_cuda_dirs,
    required: get_option('cuda'),
  )
  kernels_cublas = kernels_cc.find_library(
    'cublas',
    dirs: kernels_cuda_dirs,
    required: get_option('cuda'),
  )
  kernels_cublas_lt = kernels_cc.find_library(
    'cublasLt',
    dirs: kernels_cuda_dirs,
    required: get_option('cuda'),
  )
  kernels_have_cuda = kernels_cudart.found() and kernels_cublas.found() and kernels_cublas_lt.found()
endif

if kernels_have_cuda
  kernels_root = meson.current_source_dir() / '..'
  kernels_compile_cuda = [
    kernels_nvcc,
    ['--options-file', files('nvcc.options')],
    kernels_probe.stdout().split(),
    ['-I', kernels_root, '-I', kernels_root / 'include'],
    get_option('werror') ? ['-Werror', 'all-warnings', '-Xcompiler', '-Werror'] : [],
    ['-MD', '-MF', '@DEPFILE@', '-c', '@INPUT@', '-o', '@OUTPUT@'],
  ]
  kernels_objects = {}
  foreach name : ['runtime', 'mf', 'dense', 'attention', 'passes', 'products']
    kernels_objects += {
      name: custom_target(
        'cuda-' + name,
        input: name + '.cu',
        output: name + '.o',
        depfile: name + '.d',
        command: kernels_compile_cuda,
      ),
    }
  endforeach

  kernels_cuda_needs = [kernels_dep, kernels_cudart]
  foreach name : ['stdc++', 'dl', 'rt']
    kernels_cuda_needs += kernels_cc.find_library(name)
  endforeach
  kernels_cuda_dep = declare_dependency(
    link_with: static_library(
      'paddock-kernels-cuda',
      kernels_objects['runtime'],
      kernels_objects['mf'],
      link_with: kernels_lib,
      pic: true,
    ),
    dependencies: kernels_cuda_needs,
  )
  kernels_cublas_dep = declare_dependency(
    link_with: static_library(
      'paddock-kernels-cublas',
      kernels_objects['dense'],
      kernels_objects['attention'],
      kernels_objects['passes'],
      kernels_objects['products'],
      dependencies: kernels_cuda_dep,
      pic: true,
    ),
    dependencies: [kernels_cuda_dep, kernels_cublas, kernels_cublas_lt],
  )
else
  kernels_cuda_dep = declare_dependency(
    link_with: static_library(
      'paddock-kernels-no-cuda',
      'absent.c',
      dependencies: kernels_dep,
      pic: true,
    ),
    dependencies: kernels_dep,
  )
  kernels_cublas_dep = kernels_cuda_dep
endif

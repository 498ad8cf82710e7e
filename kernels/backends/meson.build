# Modules for a program that must not load a BLAS or CUDA until it needs one. Each holds a whole
# copy of the kernels, so take the back ends that work together from one module.
kernels_backends = []
foreach name, module : {
  'blas': {'needs': kernels_blas_dep, 'exports': ['pk_dense_cpu', 'pk_mlp_gradient']},
  'cuda': {'needs': kernels_cuda_dep, 'exports': ['pk_mf_gpu']},
  'cublas': {'needs': kernels_cublas_dep, 'exports': ['pk_mf_gpu', 'pk_dense_gpu']},
}
  kernels_link_args = []
  foreach symbol : module['exports']
    kernels_link_args += '-Wl,--undefined=' + symbol
  endforeach
  kernels_backends += shared_module(
    name,
    name_prefix: '',
    link_whole: kernels_lib,
    link_args: kernels_link_args,
    dependencies: module['needs'],
    install: true,
    install_rpath: name == 'cublas' and kernels_have_cuda ? ':'.join(kernels_cuda_dirs) : '',
    install_dir: module_folder / 'backends',
  )
endforeach

modules += {'nccl': {'sources': files('algorithms.c', 'cycles.c', 'layout.c', 'nccl.c')}}

foreach name : ['accuracy', 'calibration', 'logs', 'nccl', 'streams']
  test(name, executable('test-' + name, name + '.c', dependencies: test_support), kwargs: gtest)
endforeach

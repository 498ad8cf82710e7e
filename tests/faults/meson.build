foreach name : ['failures', 'moving_bottlenecks']
  test(name, executable('test-' + name, name + '.c', dependencies: test_support), kwargs: gtest)
endforeach

foreach name : ['nodes', 'fabrics', 'simulators', 'jobs', 'replays', 'graphs', 'exports', 'tutorial']
  program = executable('test-' + name, name + '.c', 'inspect.c', dependencies: test_support)
  test('import-' + name, program, kwargs: gtest)
endforeach

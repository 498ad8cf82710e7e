foreach name : ['engine']
  test(name, executable('test-' + name, name + '.c', dependencies: sim), protocol: 'tap', suite: 'unit')
endforeach

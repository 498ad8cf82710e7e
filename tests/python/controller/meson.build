foreach name : ['control', 'controller']
  test(name, python, args: files('test_' + name + '.py'), kwargs: python_test, suite: ['python', 'slow'])
endforeach

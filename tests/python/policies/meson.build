# test(NAME, python, args: files(FILE), kwargs: python_test, suite: 'python')

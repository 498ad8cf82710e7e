foreach name : ['calibrate', 'failures', 'inputs', 'replays']
  test(
    'python-learner-' + name,
    python,
    args: files('test_learner_' + name + '.py'),
    kwargs: python_test,
    suite: 'python',
  )
endforeach
